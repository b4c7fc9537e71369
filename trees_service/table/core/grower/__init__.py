"""The one grower: compiled loops from gradients and curvatures to a tree."""
