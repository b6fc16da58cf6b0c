// The SegRNN with a syntactic scaffold (Swayamdipta et al. 2017, section 5).
(import 'baseline.jsonnet') { settings+: { scaffold: true } }
