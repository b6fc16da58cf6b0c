(import '../frame_id.jsonnet') + (import 'shippable.libsonnet') + {
  // The last epochs see only full text, which has the senses in their natural proportions.
  settings+: { epochs: 12, exemplar_epochs: 10, exemplars_per_batch: 48, word_min_count: 6, token_size: 96 },
}
