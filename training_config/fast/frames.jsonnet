(import '../frame_id.jsonnet') + (import 'shippable.libsonnet')
