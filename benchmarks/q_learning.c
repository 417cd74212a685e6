/* The baseline: scalar Q-learning with epsilon-greedy and random ties, and no bookkeeping.
   It uses the library's random number generator, so that the two are compared on equal terms.
   Compile with -DACTIONS=n and either -DBRANCHES=k (a table of outcomes) or -DGRID. */
#include <stdint.h>

static uint64_t seed;

static inline uint64_t bits(void) {
    seed += 0xA0761D6478BD642Fu;
    __uint128_t product = (__uint128_t)seed * (seed ^ 0xE7037ED1A0B428DBu);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline double uniform(void) { return (int64_t)(bits() >> 11) * 0x1p-53; }

static inline int64_t below(uint64_t n) { return ((bits() >> 32) * n) >> 32; }

typedef struct { double cumulative, reward; int32_t next_state, terminated; } Outcome;

#ifdef GRID
enum { WALL = 1, GOAL = 3, QUICKSAND = 5 };

static inline Outcome step(const uint8_t *cells, int64_t side, int64_t state, int64_t action) {
    static const int down[] = {-1, 0, 1, 0}, right[] = {0, 1, 0, -1};
    if (uniform() < 0.2) action = below(4);
    uint64_t row = (uint32_t)state / (uint32_t)side + down[action];
    uint64_t column = (uint32_t)state % (uint32_t)side + right[action];
    int64_t next = row * side + column;
    if (row >= (uint64_t)side || column >= (uint64_t)side || cells[next] == WALL)
        return (Outcome){0, -1, state, 0};
    if (cells[next] == GOAL) return (Outcome){0, 1, next, 1};
    return (Outcome){0, cells[next] == QUICKSAND ? -100 : -1, next, 0};
}
#else
static inline Outcome step(const Outcome *table, int64_t unused, int64_t state, int64_t action) {
    const Outcome *outcomes = table + (state * ACTIONS + action) * BRANCHES;
    int branch = 0;
    if (BRANCHES > 1) {
        double draw = uniform();
        for (int k = 0; k < BRANCHES - 1; k++) branch += draw >= outcomes[k].cumulative;
    }
    return outcomes[branch];
}
#endif

static inline double best(const double *row) {
    double most = row[0];
    for (int a = 1; a < ACTIONS; a++) most = row[a] > most ? row[a] : most;
    return most;
}

static inline int64_t choose(const double *row, double epsilon) {
    if (uniform() < epsilon) return below(ACTIONS);
    double most = best(row);
    int64_t ties = 0, chosen = 0;
    for (int a = 0; a < ACTIONS; a++) {
        ties += row[a] == most;
        chosen += a * (row[a] == most);
    }
    if (ties > 1) {
        int64_t skip = below(ties);
        for (int a = 0; a < ACTIONS; a++)
            if (row[a] == most && skip-- == 0) return a;
    }
    return chosen;
}

double train(const void *world, int64_t side, const int64_t *starts, int64_t num_starts,
             int64_t time_limit, double *restrict q, int64_t steps, uint64_t first_seed,
             double alpha, double gamma, double epsilon) {
    seed = first_seed;
    int64_t state = starts[below(num_starts)], age = 0;
    double total = 0;
    for (int64_t t = 0; t < steps; t++) {
        int64_t action = choose(q + state * ACTIONS, epsilon);
        Outcome outcome = step(world, side, state, action);
        double future = outcome.terminated ? 0 : gamma * best(q + outcome.next_state * ACTIONS);
        double *value = q + state * ACTIONS + action;
        *value += alpha * (outcome.reward + future - *value);
        total += outcome.reward;
        state = outcome.next_state;
        if (outcome.terminated || ++age >= time_limit) {
            state = starts[below(num_starts)];
            age = 0;
        }
    }
    return total;
}
