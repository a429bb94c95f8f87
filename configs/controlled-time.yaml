# yaml-language-server: $schema=featquant.schema.json
description: The controlled study, predicting the latest fifth of the ratings from all before
extends: controlled
split: {type: time, column: timestamp, folds: 5}
algorithms: [mean, ridge, lightgbm, svd, item-item, {name: bayesian-fm, params: {n_iter: 120}}]
