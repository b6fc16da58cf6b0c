(import '../frame_id.jsonnet') + (import 'shippable.libsonnet') + {
  // The last epochs see only full text, which has the senses in their natural proportions.
  settings+: { epochs: 12, exemplar_epochs: 10, exemplars_per_batch: 48, word_min_count: 6, token_size: 96 },
  // Dev accuracy is flat from the first epoch on, and says nothing of rare units. The loss does.
  trainer+: { validation_metric: '-loss' },
}
