"""Each learner as a textbook would have it in NumPy. None shares code with the library."""

from benchmarks.plain import control, episodic, prediction

LEARNERS = {
    "q-learning": control.QLearning,
    "dyna-q": control.DynaQ,
    "sarsa": control.Sarsa,
    "expected-sarsa": control.ExpectedSarsa,
    "double-q": control.DoubleQ,
    "differential-sarsa": control.DifferentialSarsa,
    "n-step-sarsa": episodic.NStepSarsa,
    "tree-backup": episodic.TreeBackup,
    "sarsa-lambda": control.SarsaLambda,
    "q-lambda": control.QLambda,
    "true-online-sarsa": control.TrueOnlineSarsa,
    "monte-carlo": episodic.MonteCarlo,
    "off-policy-monte-carlo": episodic.OffPolicyMonteCarlo,
    "reinforce": episodic.Reinforce,
    "actor-critic": control.ActorCritic,
    "td": prediction.TD,
    "n-step-td": prediction.NStepTD,
    "td-lambda": prediction.TDLambda,
    "monte-carlo-prediction": prediction.MonteCarloPrediction,
    "lstd": prediction.LSTD,
    "tdc": prediction.TDC,
}
