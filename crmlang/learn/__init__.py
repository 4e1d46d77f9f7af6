"""Learning specs from positive and negative records.

A learner is a function from a `Dataset` to a `ResolvedSpec`. All that looks at the records
(background, motif discovery, tuning) happens inside it, so cross-validation has nothing to leak.
The modules here are the parts that learners share:

    data = inputs.read_dataset(pos, neg, seed=seed)            # dataset.Dataset

    def learn(training):                                       # module level, for a cluster
        background = markov.train_background(training.sequences, order)
        motifs = candidates.for_training(training)             # candidates.Candidates
        ...

    split = folds.assign_folds(data, 5, "grouped", seed)       # also for tuning sets
    checked = evaluation.cross_validate(learn, data, split)
    learned = result.conclude("learn crm", learn(data), data, options, checked)

`inputs.with_fimo_hits` puts precomputed hits in `Dataset.hits`, where folds keep them.
`rounding` makes motifs fit to be written. `crmlang.api.learning` reads candidates
from files, and `crmlang.cli.learning` has the options and output of the commands.
"""
