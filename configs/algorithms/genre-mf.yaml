display_name: Genre MF
description: Matrix factorisation with item labels as fixed factors (ours)
category: Companions
adapter: genre-mf
cost: 0.3
