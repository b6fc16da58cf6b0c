// The SegRNN with dependency features (Swayamdipta et al. 2017, Table 2).
(import 'baseline.jsonnet') {
  local settings = self.settings,
  // Fewer than the baseline's, so that a run costs no more than one of those.
  settings+: { epochs: if self.paper then 15 else 6 },
  model+: {
    syntax: {
      type: 'dependency',
      parser: settings.dependency_parser,
      label_size: settings.dependency_label_size,
      path_size: settings.path_size,
    },
  },
}
