// The SegRNN with phrase-structure features (Swayamdipta et al. 2017, Table 1).
(import 'baseline.jsonnet') {
  local settings = self.settings,
  // Fewer than the baseline's, so that a run costs no more than one of those.
  settings+: { epochs: if self.paper then 15 else 6 },
  model+: {
    syntax: {
      type: 'phrase',
      parser: settings.phrase_parser,
      label_size: settings.phrase_label_size,
      path_size: settings.path_size,
    },
  },
}
