// What every config shares. A config changes the hidden `settings`, and the rest follows:
//
//     (import 'scaffold.jsonnet') { settings+: { seed: 2, release: 'data/fndata-1.7' } }
local defaults = import 'settings.libsonnet';
local optional(condition, value) = if condition then value else {};

local experiment = {
  local settings = self.settings,
  settings:: error 'Each model below gives its own.',
  known_settings:: std.flatMap(std.objectFields, std.objectValues(defaults)),
  // A search of one string. Jsonnet's sets are sorted in Jsonnet itself, which takes a second.
  local known = ' %s ' % std.join(' ', self.known_settings),
  local unknown = [name for name in std.objectFields(settings) if std.length(std.splitLimit(known, ' ' + name + ' ', 1)) == 1],
  assert unknown == [] : 'There is no setting %s. See lib/settings.libsonnet.' % std.join(', ', unknown),

  local reader = { type: 'framesem', lexicon: settings.lexicon, english: settings.english },
  helper_reader:: $.dataset_reader { max_tokens: 60 },
  token_encoder:: {
    type: 'framesem_bilstm',
    hidden_size: settings.token_size,
    num_layers: settings.token_layers,
    dropout: settings.dropout,
  },

  random_seed: settings.seed,
  numpy_seed: settings.seed,
  pytorch_seed: settings.seed,

  train_data_path: settings.train,
  validation_data_path: settings.dev,
  dataset_reader: reader { held_out: settings.held_out },
  validation_dataset_reader: reader,
  data_loader: {
    type: 'framesem',
    batch_size: settings.batch_size,
    shuffle: true,
    helpers: optional(settings.exemplars_per_batch > 0, {
      exemplars: {
        reader: $.helper_reader { exemplars_per_unit: settings.exemplars_per_unit },
        data_path: settings.release + '@exemplars',
        per_batch: settings.exemplars_per_batch,
        epochs: settings.exemplar_epochs,
      },
    }) + optional(settings.model_labelled != null, {
      model_labelled: {
        reader: $.helper_reader,
        data_path: settings.model_labelled,
        per_batch: settings.model_labelled_per_batch,
      },
    }),
  },
  validation_data_loader: { type: 'framesem', batch_size: 4 },

  datasets_for_vocab_creation: ['train'],
  vocabulary: { min_count: { words: settings.word_min_count, repeated_words: settings.word_min_count + 1 } },
  include_in_archive: ['framesem.json', 'resources'],

  model: {
    resources: {
      lexicon: settings.lexicon,
      vectors: settings.vectors,
      max_vectors: settings.max_vectors,
      tagger_data: settings.tagger_data,
      held_out: settings.held_out,
      english: settings.english,
    },
    token_features: {
      learned: {
        type: 'learned_words',
        size: settings.word_size,
        singleton_dropout: settings.singleton_dropout,
        dropout: settings.word_dropout,
      },
    } + optional(settings.vectors != null, {
      fixed: { type: 'fixed_words' },
    }) + optional(settings.tagger_data != [], {
      tags: { type: 'predicted_tags', size: settings.tag_size, dropout: settings.tag_dropout },
    }) + optional(settings.ending_size > 0, {
      endings: { type: 'endings', size: settings.ending_size },
    }),
  },

  trainer: {
    num_epochs: settings.epochs,
    cuda_device: settings.cuda_device,
    grad_norm: 5.0,
    optimizer: {
      type: 'framesem_adam',
      lr: settings.learning_rate,
      betas: settings.betas,
      weight_decay: settings.weight_decay,
    },
    learning_rate_scheduler: { type: 'framesem_hold_then_decay', decay_fraction: settings.decay_fraction },
    checkpointer: { keep_most_recent_by_count: 1 },
    callbacks: [{ type: 'tensorboard', should_log_parameter_statistics: false, should_log_learning_rate: true }],
    run_confidence_checks: false,
  },
};

// The stages that read each sentence once, for all its targets.
local one_pass = experiment {
  local config = self,
  local settings = self.settings,
  validation_data_loader+: { batch_size: 32 },
  model+: {
    encoder: { token_encoder: config.token_encoder, dropout: settings.dropout },
  },
};

{
  // For models that are configured in other files. They may add to `known_settings`.
  experiment:: experiment,

  // Target identification, over candidates from the lexicon and the training data.
  target_id: one_pass {
    local settings = self.settings,
    settings:: defaults.target_id,
    model+: {
      type: 'framesem_target_id',
      scorer: {
        unit_size: settings.unit_size,
        hidden_size: settings.hidden_size,
        unit_dropout: settings.unit_dropout,
        dropout: settings.dropout,
      },
      threshold: settings.threshold,
    },
    trainer+: { validation_metric: '+targets_f1' },
  },

  // Frame identification (Appendix A).
  frame_id: one_pass {
    local settings = self.settings,
    settings:: defaults.frame_id,
    model+: {
      type: 'framesem_frame_id',
      target_size: settings.target_size,
      unit_size: settings.unit_size,
      hidden_size: settings.hidden_size,
      unit_dropout: settings.unit_dropout,
      dropout: settings.dropout,
      open_weight: settings.open_weight,
    },
    trainer+: { validation_metric: '+frame_accuracy' },
  },

  // Argument identification: the SegRNN of sections 3 and 5.
  segrnn: experiment {
    local settings = self.settings,
    local config = self,
    local has_trees = settings.scaffold && settings.treebanks != [],
    settings:: defaults.segrnn,

    dataset_reader+: { per_target: true },
    validation_data_path: if has_trees then [settings.dev] + settings.dev_trees else settings.dev,
    data_loader+: {
      helpers+: optional(has_trees, {
        trees: { reader: config.helper_reader, data_path: settings.train_trees, per_batch: settings.trees_per_batch },
      }),
    },
    model+: {
      type: 'framesem_segrnn',
      encoder: {
        distance: settings.distance,
        token_encoder: config.token_encoder,
        hidden_size: settings.span_size,
        max_width: settings.max_width,
        dropout: settings.dropout,
      },
      scorer: {
        frame_size: settings.frame_size,
        unit_size: settings.unit_size,
        role_size: settings.role_size,
        target_size: settings.target_size,
        hidden_size: settings.hidden_size,
        unit_dropout: settings.unit_dropout,
        dropout: settings.dropout,
      },
      cost: settings.cost,
      extra_piece_threshold: settings.extra_piece_threshold,
    } + optional(settings.scaffold, {
      scaffold: { weight: settings.scaffold_weight, labels_per_corpus: settings.scaffold_labels_per_corpus },
    }),
    trainer+: { validation_metric: '+arguments_f1' },
  },
}
