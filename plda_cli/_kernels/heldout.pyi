from plda_cli.core.arrays import Floats, Int32s, Int64s

class DocumentSampler:
    def __init__(
        self,
        starts: Int64s,
        columns: Int32s,
        table: Floats,
        floors: Floats,
        alpha: Floats,
        seed: int,
        longest: int,
    ) -> None: ...
    def tally(
        self, words: Int32s, offsets: Int64s, first: int, sweeps: range, tallies: Floats, last_topics: Int32s
    ) -> None: ...
    def left_to_right(
        self,
        words: Int32s,
        offsets: Int64s,
        first: int,
        particles: int,
        resample: bool,
        probabilities: Floats,
    ) -> None: ...
    def draw_from_shares(
        self,
        words: Int32s,
        offsets: Int64s,
        first: int,
        share_offsets: Int64s,
        open_topics: Int32s,
        shares: Floats,
        drawn: Int32s,
    ) -> None: ...

def log_rising(topics: Int32s, offsets: Int64s, prior: Floats) -> float: ...
