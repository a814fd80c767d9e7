# The first episodes of `nominal`, for a first look.
defaults: [nominal, _self_]

episodes: 64
