(import '../baseline.jsonnet') + (import 'shippable.libsonnet') + {
  settings+: {
    epochs: 11,
    exemplar_epochs: 9,
    exemplars_per_batch: 16,
    model_labelled_per_batch: 20,
    word_min_count: 6,
    token_size: 96,
    // There is three times the data, so it needs less holding back.
    word_dropout: 0.15,
    weight_decay: 0.1,
    learning_rate: 0.003,
  },
}
