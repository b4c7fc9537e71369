"""Every stated limit. `describe` reports them and the request models enforce them."""

MIB = 1 << 20

# The wire.
FRAME_BYTES = 64 * MIB
NATIVE_MESSAGE_BYTES = MIB
NESTING = 200  # set by pydantic's JSON parser
NUMBER_DIGITS = 4_300  # likewise
ID_LENGTH = 256
SEED = 2**32 - 1

# tree, bootstrap, bagging, boosting and split.
REQUEST_BYTES = 4 * MIB
REQUEST_BYTES_WITH_PROBES = 12 * MIB  # the most probes, at full precision, alone pass 4 MiB
ROWS = 32
DIMENSIONS = 4
DEPTH = 5
MIN_LEAF = 32
TREES = 6
DRAWS = 32
ALPHA = 10
PROBES = 65_536
SURFACE_VALUES = 500_000  # its cells, times two more than its trees

# The same, and adaboost, on named columns.
NAMED_ROWS = 500
NAMED_FEATURES = 16
NAMED_CLASSES = 10
NAMED_DEPTH = 16
NAMED_TREES = 20
NAMED_LEVELS = 32
NAMED_LEVELS_IN_SETS = 12  # they can be parted in 2,047 ways
NAMED_WORK = 16_000_000  # see exact.contract.budget
NAMED_WEIGHT = 1e12  # and no less than its inverse
EXERCISE_ROWS = 24

# Table experiments.
FILE_BYTES = 512 * MIB
TABLE_ROWS = 1_000_000
TABLE_COLUMNS = 1_000
TABLE_CELLS = 20_000_000
TABLE_CELL_LENGTH = 131_072  # the default of Python's csv module, which finds the header
TABLE_NAME_LENGTH = 2_000
TABLE_LABEL_LENGTH = 256
TABLE_TARGET = 1e100  # beyond it or its inverse, squared errors could overflow or vanish
TABLE_CLASSES = 100
TABLE_LEVELS = 1_000  # more are pooled, not refused
TABLE_DEPTH = 16
TABLE_THRESHOLDS = 255
TABLE_TREES = 2_000
TABLE_CANDIDATES = 2_000
TABLE_MODELS = 32
TABLE_SEEDS = 100
TABLE_FOLDS = 20
TABLE_L2 = 10**12
TABLE_LAYER_STEPS = 2_000
TABLE_WORK = 1_000_000_000_000  # see table.core.learners.costs
TABLE_MODEL_BYTES = 448 * MIB
TABLE_REPLY_MODEL_BYTES = 48 * MIB  # leaves a frame room for a table
TABLE_VOTES = 50_000_000
TABLE_SHOWN_LEAVES = 4_096  # of the tree in a fit's reply; the model itself is whole
TABLE_CONTRIBUTIONS = 1_000_000
TABLE_EFFECTS = 30
