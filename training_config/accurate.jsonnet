// Targets, frames and arguments over one pass of a pretrained encoder. See docs/joint-model.md.
(import 'lib/joint.libsonnet')
