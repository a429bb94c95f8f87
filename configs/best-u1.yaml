# yaml-language-server: $schema=featquant.schema.json
description: The best model on the publisher's splits, which cut u.data into five blocks. Fold 1 is u1
extends: best
rows: {}
split: {folds: 5, shuffle: false}
