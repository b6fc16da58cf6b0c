// The softmax-margin SegRNN, with no syntax (Swayamdipta et al. 2017, section 3).
(import 'lib/framesem.libsonnet').segrnn
