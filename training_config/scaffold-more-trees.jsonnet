// The scaffold with CRAFT's trees too, which makes about 38,000. It needs `framesem download craft`.
(import 'scaffold.jsonnet') {
  local settings = self.settings,
  known_settings+:: ['more_trees'],
  settings+: { more_trees: ['data/treebanks/craft@train_trees'] },
  // The tagger does not get them, so any gain over the plain model is the scaffold's.
  data_loader+: { helpers+: { trees+: { data_path: settings.train_trees + settings.more_trees } } },
}
