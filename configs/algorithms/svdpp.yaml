display_name: SVD++
description: SVD++ (Surprise)
category: RecSysMF
class: surprise.SVDpp
cost: 8
