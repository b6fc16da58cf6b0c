// The second stage of `accurate`: heads that go beyond the lexicon. See docs/joint-model.md.
(import 'lib/open.libsonnet')
