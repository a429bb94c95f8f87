display_name: kNN baseline
description: User neighbours around a baseline (Surprise)
category: RecSysMF
class: surprise.KNNBaseline
cost: 1.5
