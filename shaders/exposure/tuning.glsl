// The constants of per-object motion blur. The CPU executor includes this file too.

// Vectors are summed up, and scattered, in square cells of this side.
#define CELL_SIDE 8
// Longer vectors are shortened to this, in pixels.
#define LONGEST_VECTOR 4096.0F
// A component past this means "unknown" in a .flo file.
#define UNKNOWN_VECTOR 1e9F

// The pixels that the fastest surface moves from one instant to the next, while instants last.
#define INSTANT_SPACING 1.5F
#define LEAST_INSTANTS 6
#define MOST_INSTANTS 128
// The same for a smear's samples, which are a pixel apart.
#define LEAST_SAMPLES 6
#define MOST_SAMPLES 256

// Pixels whose vectors differ by more than this, summed over x and y, are on different surfaces.
#define SURFACE_GAP 1.0F
// How much wider than a pixel a stretching surface is drawn at most.
#define MOST_SPREAD 2.0F

// Two frames show the same point if no channel differs by more than this, plus these shares of
// its value and of the contrast around it.
#define MATCH_TOLERANCE 0.008F
#define MATCH_SHARE 0.14F
#define MATCH_CONTRAST 0.5F
// The frames are of different scenes if more than this share of what moves, or of what is still,
// fails to match.
#define CUT_SHARE 0.55F

// Without a depth map, pixels fall into these layers, nearest first. What moves unlike the
// background is in front of it, and what both frames show is in front of what only one does.
#define LAYER_FRONT 0
#define LAYER_BEHIND_FRONT 1  // something else that moves hid it before
#define LAYER_COMMON 2        // it moves as the background does
#define LAYER_BEHIND_COMMON 3 // such a pixel hid it before, as a fence would
#define LAYER_BARED 4         // background that was hidden before
// A moving pixel goes as far back as this many of this many of its neighbours.
#define ORDER_VOTES 2
#define ORDER_SAMPLES 32

// The search for the motion of what has since been hidden: rays, whose steps grow by this factor.
#define GUESS_RAYS 8
#define GUESS_STEPS 11
#define GUESS_GROWTH 1.6F
// How many pixels of distance a whole unit of difference in colour is worth.
#define GUESS_COLOUR_COST 700.0F

// How far from something hidden the previous frame still takes part, to leave no crack.
#define OVERLAP 2

// Samples that paint in what no frame shows.
#define FILL_SAMPLES 40
// That includes what lies further than this past a clamped edge.
#define CLAMP_REACH 2.0F

// A key is a depth with its two lowest bits replaced by a rank, as a float below KEY_NONE. Among
// pixels of one surface, the lowest rank wins.
#define KEY_NONE 1.0F
#define RANK_PREVIOUS 1U
#define RANK_FRINGE 2U

// What is known of a pixel of the previous frame.
#define STATE_SEEN 0     // the current frame shows it too
#define STATE_DIFFERS 1  // the current frame puts something here, of another colour
#define STATE_UNSEEN 2   // the current frame puts nothing here
