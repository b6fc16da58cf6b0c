// The last stage of `accurate`: its argument head alone goes on, with the second stage's exemplars.
(import 'lib/open.libsonnet') {
  settings+: {
    earlier_run: 'runs/accurate-open/model.tar.gz',
    dropout: 0.15,
    loss_weights: { targets: 0, frames: 0, arguments: 1 },
    exemplars_per_batch: 28,
    exemplar_epochs: 2,
    batch_size: 8,
    learning_rate: 0.0007,
  },
  data_loader+: { local exemplars = super.helpers.exemplars, helpers: { exemplars: exemplars } },
  trainer+: { no_grad: ['^(?!parts\\.arguments\\.)'], validation_metric: '+spans_f1' },
}
