(import '../baseline.jsonnet') + (import 'shippable.libsonnet')
