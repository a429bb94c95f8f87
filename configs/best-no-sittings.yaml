# yaml-language-server: $schema=featquant.schema.json
description: The best model without the timestamp, from which its trees find the sittings
extends: best
feature_sets:
  no-sittings: [user-id, item-id, items-rated, rated-by, age-group, gender, occupation, zip-region, genre, release-year,
                day]
