(import '../target_id.jsonnet') + (import 'shippable.libsonnet') + {
  // Full text alone lacks most everyday verbs, and nearly every phrasal one.
  settings+: { exemplars_per_batch: 32, exemplars_per_unit: 8, word_min_count: 8, word_size: 32, epochs: 8 },
  model+: { overlooked_limit: 4 },
}
