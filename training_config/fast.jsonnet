// The shipped `fast`: a small joint model that learns from `accurate`. See docs/joint-model.md.
(import 'lib/student.libsonnet')
