// Frame identification (Swayamdipta et al. 2017, Appendix A).
(import 'lib/framesem.libsonnet').frame_id
