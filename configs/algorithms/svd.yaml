display_name: SVD
description: Matrix factorisation by SGD (Surprise)
category: RecSysMF
class: surprise.SVD
cost: 0.4
