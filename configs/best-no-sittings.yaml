# yaml-language-server: $schema=featquant.schema.json
description: The best model without sittings, and without the timestamp from which its trees would find them
extends: best
feature_sets:
  no-sittings: [user-id, item-id, items-rated, rated-by, age-group, gender, occupation, zip-region, genre, release-year,
                day]
