description: few trials and short AutoML searches from good starting points, sized for two cores
time_limit: 3600
algorithms:
  knn: {tune: {trials: 12}}
  random-forest:
    params: {n_estimators: 60}
    tune: {trials: 3, trial_params: {n_estimators: 15}}
  hist-gradient-boosting:
    params: {max_iter: 200}
    tune: {trials: 3}
  wide-deep: {tune: {trials: 4}}
  din: {tune: {trials: 4}}

  # On small data each tool searches much as it would by itself. On large data half a minute fits only
  # a few models, so each starts from boosted trees with settings chosen on validation rows.
  auto-sklearn:
    seconds: 30
    params:
      include: {regressor: [random_forest, gradient_boosting, ard_regression], feature_preprocessor: [no_preprocessing]}
      initial_configurations_via_metalearning: 0
      per_run_time_limit: 10
    large:
      <<: &large {from_rows: 20000, seconds_for_rows: 100000}
      params:
        include: {regressor: [gradient_boosting], feature_preprocessor: [no_preprocessing]}
        per_run_time_limit: 86400  # auto-sklearn caps it at half of its time
        # A model that runs out of time keeps the rounds it finished.
        resampling_strategy: holdout-iterative-fit
        resampling_strategy_arguments: {train_size: 0.95}
        dataset_compression: false
        starting_points:
          - regressor:gradient_boosting:max_leaf_nodes: 63
            regressor:gradient_boosting:learning_rate: 0.1
            regressor:gradient_boosting:min_samples_leaf: 50
            # On over 10,000 rows "off" stops after one round; "train" does not stop.
            regressor:gradient_boosting:early_stop: train

  h2o:
    seconds: 20
    large:
      <<: *large
      params:
        include_algos: [XGBoost]
        nfolds: 0
        validation_share: 0.05
        algo_parameters:
          # Enough bins to tell ids apart.
          XGBoost__tree_method: hist
          XGBoost__max_bins: 2048
          XGBoost__grow_policy: lossguide
          XGBoost__max_depth: 0
          XGBoost__max_leaves: 127
          XGBoost__ntrees: 400
          XGBoost__learn_rate: 0.08
          XGBoost__reg_lambda: 50
          XGBoost__sample_rate: 1
          XGBoost__col_sample_rate: 1
          XGBoost__col_sample_rate_per_tree: 0.4
          XGBoost__score_tree_interval: 100
          XGBoost__stopping_rounds: 0

  flaml:
    seconds: 15
    large:
      <<: *large
      params:
        estimator_list: [lgbm]
        sample: false
        # Like the other two, it keeps the model that it searched with, from 95% of the rows.
        split_ratio: 0.05
        retrain_full: false
        # 2,047 bins tell ids apart; FLAML's own space ends at 1,023.
        custom_hp: {lgbm: {log_max_bin: {domain: 11}}}
        starting_points:
          lgbm:
            {n_estimators: 600, num_leaves: 127, learning_rate: 0.05, min_child_samples: 20, colsample_bytree: 0.35,
             reg_alpha: 0.001, reg_lambda: 50}
