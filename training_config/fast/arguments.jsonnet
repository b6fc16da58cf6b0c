(import '../baseline.jsonnet') + (import 'shippable.libsonnet') + {
  settings+: {
    epochs: 14,
    exemplar_epochs: 12,
    exemplars_per_batch: 24,
    word_min_count: 6,
    token_size: 96,
    // There is three times the data, so it needs less holding back.
    word_dropout: 0.15,
    weight_decay: 0.1,
    learning_rate: 0.003,
  },
}
