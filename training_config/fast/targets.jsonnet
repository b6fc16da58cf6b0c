(import '../target_id.jsonnet') + (import 'shippable.libsonnet')
