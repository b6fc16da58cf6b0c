// The joint model. As in framesem.libsonnet, a config changes the hidden `settings`.
local framesem = import 'framesem.libsonnet';
local optional(condition, value) = if condition then value else {};

// docs/joint-model.md says what these mean.
local defaults = (import 'settings.libsonnet').common {
  local settings = self,
  // Only data that may be passed on
  release: 'data/fndata-1.7',
  treebanks: ['data/treebanks/mctb'],

  encoder: 'FacebookAI/roberta-base',
  adapter_rank: 32,
  bfloat16_training: false,
  int8_training: true,
  int8_parsing: true,
  encoder_learning_rate: if settings.adapter_rank == null then 6e-5 else 5e-4,

  definition_encoder: 'sentence-transformers/all-MiniLM-L6-v2',
  definition_size: 96,
  relations: ['Inheritance', 'Using', 'Perspective_on', 'Causative_of', 'Inchoative_of'],
  lineage_size: 32,
  frame_size: 96,
  role_size: 64,

  unit_size: 32,
  hidden_size: 256,
  token_size: 128,
  span_size: 192,
  max_width: 30,
  unit_dropout: 0.3,
  dropout: 0.15,
  threshold: 0.4,
  recall_cost: 1,
  cost: { type: 'softmax_margin', recall_cost: settings.recall_cost },
  extra_piece_threshold: 0.9,
  loss_weights: { targets: 0.2, frames: 1, arguments: 0.5 },

  scaffold: false,
  scaffold_weight: 0.05,
  trees_per_batch: 2,
  dev_trees: [settings.treebanks[0] + '@dev_trees'],

  exemplars_per_batch: 20,
  exemplars_per_unit: 8,
  exemplar_epochs: settings.epochs - 2,
  epochs: 9,
  batch_size: 8,
  learning_rate: 0.002,
  warmup_fraction: 0.04,
  weight_decay: 0.05,
};

framesem.experiment {
  local config = self,
  local settings = self.settings,
  local has_trees = settings.scaffold && settings.treebanks != [],
  settings:: defaults,
  known_settings+:: std.objectFields(defaults),

  validation_data_path: if has_trees then [settings.dev] + settings.dev_trees else settings.dev,
  data_loader+: {
    helpers+: optional(has_trees, {
      trees: { reader: config.helper_reader, data_path: settings.train_trees, per_batch: settings.trees_per_batch },
    }),
  },
  validation_data_loader+: { batch_size: 8 },

  model+: {
    type: 'framesem_joint',
    resources+: { vectors: null },
    token_features:: null,
    encoder: {
      name: settings.encoder,
      adapter_rank: settings.adapter_rank,
      bfloat16_training: settings.bfloat16_training,
      int8_training: settings.int8_training,
      int8_parsing: settings.int8_parsing,
      dropout: settings.dropout,
    },
    labels: {
      frame_size: settings.frame_size,
      role_size: settings.role_size,
      lineage_size: settings.lineage_size,
      relations: settings.relations,
    } + optional(settings.definition_encoder != null, {
      definitions: { encoder: settings.definition_encoder, size: settings.definition_size },
    }),
    local layers = {
      unit_size: settings.unit_size,
      hidden_size: settings.hidden_size,
      unit_dropout: settings.unit_dropout,
      dropout: settings.dropout,
    },
    targets: { scorer: layers, threshold: settings.threshold, overlooked_limit: 4 },
    frames: layers,
    arguments: {
      scorer: {
        lstm_size: settings.token_size,
        num_layers: settings.token_layers,
        span_size: settings.span_size,
        max_width: settings.max_width,
        dropout: settings.dropout,
      },
      cost: settings.cost,
      extra_piece_threshold: settings.extra_piece_threshold,
    } + optional(settings.scaffold, {
      scaffold: { weight: settings.scaffold_weight, labels_per_corpus: true },
    }),
    loss_weights: settings.loss_weights,
  },

  trainer+: {
    optimizer+: { parameter_groups: [[['^encoder\\.'], { lr: settings.encoder_learning_rate }]] },
    learning_rate_scheduler+: { warmup_fraction: settings.warmup_fraction },
    validation_metric: ['+spans_f1', '+frame_accuracy', '+targets_f1'],
  },
}
