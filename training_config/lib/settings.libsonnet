// Every setting, with its default. docs/training.md says what they mean.

// With `paper: true`, a setting takes the value of section 6.2 and not the one tuned on dev.
local choose(settings, ours, paper) = if settings.paper then paper else ours;

local common = {
  seed: 1,
  paper: false,
  cuda_device: -1,

  release: 'data/fndata-1.5',
  lexicon: self.release,
  train: self.release + '@train',
  dev: self.release + '@dev',
  held_out: [self.dev, self.release + '@test'],
  english: true,

  vectors: 'data/glove.6B.50d.txt',
  max_vectors: null,
  treebanks: ['data/treebanks/wsj-sample', 'data/treebanks/mctb'],
  train_trees: [path + '@train_trees' for path in self.treebanks],
  tagger_data: [self.train] + self.train_trees,

  // Only the models that read syntax use these.
  dependency_parser: { type: 'spacy', pipeline: 'en_core_web_sm' },
  phrase_parser: { type: 'benepar', model: 'phrase-parser' },
  // For SEMAFOR's frames. With null, it is found wherever it is installed.
  wordnet: null,

  exemplars_per_batch: 0,
  exemplars_per_unit: null,
  exemplar_epochs: null,
  model_labelled: null,
  model_labelled_per_batch: self.batch_size,

  word_size: 60,
  word_min_count: 1,
  singleton_dropout: choose(self, 0.5, paper=0.1),
  word_dropout: choose(self, 0.25, paper=0),
  tag_size: choose(self, 16, paper=4),
  tag_dropout: choose(self, 0.05, paper=0),
  ending_size: 0,
  token_size: 64,
  token_layers: 1,
  unit_size: 64,
  dropout: choose(self, 0.2, paper=0.05),

  epochs: choose(self, 10, paper=15),
  batch_size: choose(self, 16, paper=1),
  learning_rate: choose(self, 0.004, paper=0.0005),
  decay_fraction: choose(self, 0.8, paper=0),
  betas: choose(self, [0.9, 0.999], paper=[0.01, 0.9999]),
  weight_decay: choose(self, 0.15, paper=0),
};

{
  common:: common,

  segrnn: common {
    local settings = self,
    distance: choose(self, { type: 'embedded', size: 8 }, paper={ type: 'linear' }),
    token_layers: choose(self, 2, paper=1),
    span_size: choose(self, 32, paper=64),
    max_width: 20,
    target_size: 64,
    frame_size: 100,
    role_size: 50,
    hidden_size: choose(self, 128, paper=64),
    unit_dropout: choose(self, 0.3, paper=0),
    recall_cost: 2,
    cost: { type: 'softmax_margin', recall_cost: settings.recall_cost },
    extra_piece_threshold: choose(self, 0.9, paper=0),

    // For the syntactic features.
    path_size: choose(self, 32, paper=64),
    dependency_label_size: choose(self, 16, paper=8),
    phrase_label_size: 16,

    scaffold: false,
    scaffold_weight: choose(self, 0.05, paper=0.17),
    scaffold_labels_per_corpus: choose(self, true, paper=false),
    // The paper has three trees for each target.
    trees_per_batch: choose(self, 8, paper=3),
    dev_trees: [self.treebanks[0] + '@dev_trees'],
  },

  frame_id: common {
    target_size: 64,
    hidden_size: choose(self, 256, paper=64),
    unit_dropout: choose(self, 0.2, paper=0),
    open_weight: choose(self, 1, paper=0),
    dropout: choose(self, 0.4, paper=0.05),
    epochs: choose(self, 10, paper=15),
    batch_size: choose(self, 8, paper=1),
    learning_rate: choose(self, 0.002, paper=0.0005),
  },

  target_id: common {
    ending_size: 16,
    unit_size: 32,
    hidden_size: 128,
    unit_dropout: 0.3,
    token_layers: 2,
    word_dropout: 0.1,
    dropout: 0.3,
    threshold: 0.4,
    epochs: 6,
    learning_rate: 0.002,
    weight_decay: 0.1,
  },
}
