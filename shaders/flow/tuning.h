/* The tuning constants of estimating motion. A difference or an error is one of luma, which runs
 * from 0 to 1. A length is in pixels of the level that is being worked on, unless the comment says
 * otherwise. Most values were tuned together for PSNR, on the footage that docs/performance.md
 * names. */

/* Luma and black bars (luma.h, bars.h). */

/* Luma from RGB is clamped to this. */
#define BRIGHTEST_LUMA 2.0F
/* Each row and column is tested for black at this many pixels. */
#define LINE_SAMPLES 64
/* A bar is looked for up to this far from the edge. */
#define WIDEST_BAR 1024
/* A bar has to end at a line of which this share is lit, so that a lone light in the dark makes
 * none. */
#define LIT_SHARE 0.4F
/* A bar is darker than the first value or, where luma is the root of linear light, than the
 * second. */
#define BLACK_LUMA 0.03F
#define BLACK_ROOT 0.05F

/* Matching patches (compare.h, patches.h). A patch's cost is the root mean square of its
 * differences. */

/* This share of the square of a patch's mean difference is taken for a fade, and costs nothing. */
#define SHARED_DIFFERENCE 0.95F
/* A patch that costs no more than this tries no further guess. */
#define GOOD_MATCH 0.0028F
/* A patch that costs more than the first value searches its window, unless the frame on the other
 * side matches within the second. */
#define BAD_MATCH 0.065F
#define SEEN_MATCH 0.0084F
/* A match from the window is taken for chance unless it costs under this share of the guess's
 * cost. */
#define WINDOW_MARGIN 0.84F
/* Each pixel of distance from the predicted vector adds a share of the cost, up to the reach, and a
 * fixed cost, up to twice the reach. */
#define PRIOR_REACH 3.0F
#define PRIOR_SHARE 0.052F
#define PRIOR_COST 0.00094F
/* A patch that has left the frame costs this much, plus this much for each pixel from the predicted
 * vector. */
#define OUTSIDE_COST 0.022F
#define OUTSIDE_PRIOR 0.095F
/* A patch tries no vector this near to one that it has tried. */
#define SAME_VECTOR 0.5F
/* Guesses come from the coarser level on a ring of this radius, and on one this many times as
 * wide. */
#define GUESS_RING 24.0F
#define GUESS_OUTER 2.0F
/* Propagation tries the adjacent patches, and a ring this many patches away. */
#define SPREAD_OUTER 4.0F
/* A descent takes this many steps, and is discarded if the square of its total move reaches this. A
 * single step measurably lowered the PSNR. */
#define DESCENT_ITERATIONS 2
#define MAX_DESCENT_SQUARED 4.0F
/* Damping keeps a step of descent short: a fixed amount where a patch has no gradient, and a share
 * of its squared gradients along a straight edge. */
#define FLAT_DAMPING 0.007F
#define EDGE_DAMPING 0.0048F

/* From patches to pixels (dense.h). */

/* Four patches are simply averaged if their squared distances from the first sum to less than
 * this. */
#define SAME_PATCHES 0.084F
/* A patch's error at a pixel is the frames' difference there, plus this floor, plus this share of
 * the patch's own cost. */
#define DENSE_NOISE 0.0088F
#define DENSE_PATCH 0.024F
/* A pixel that has left the frame counts as having this difference. */
#define DENSE_OUTSIDE 0.0063F

/* Smoothing (dense.h). */

/* This floor under a difference along the flow bounds the data term's weight. */
#define NOISE_ERROR 0.0041F
/* A difference past the inverse of this is taken for an occlusion. */
#define OUTLIER_SLOPE 33.0F
/* A pixel with less gradient than this says little about its vector. */
#define FLAT_GRADIENT 0.02F
/* The smoothness term has this weight against the data term. */
#define SMOOTHNESS 0.14F
/* Vectors that differ by more than this pull on each other with a constant force. */
#define SMOOTH_STEP 0.047F
/* A difference between neighbouring pixels past the inverse of this is an edge, which weakens their
 * pull. */
#define EDGE_SLOPE 16.0F
/* The diagonal is multiplied by this, to keep Jacobi's steps from overshooting. */
#define DAMPING 1.2F

/* Filling in what is occluded (dense.h). */

/* The flow back may miss a pixel by the first length, or by the second for an exposure, whose
 * outlines have to be tighter, plus this share of its vector. */
#define TRIP_SLACK 6.5F
#define EXPOSED_SLACK 2.5F
#define TRIP_SHARE 0.1F
/* The flow back may miss a donor by only this share of that. */
#define DONOR_TRIP 0.5F
/* This many donors are tried, four to a ring. The rings start at this radius and grow by this
 * factor. Twice as many donors gained nothing. */
#define FILL_DONORS 16
#define FILL_FIRST_RING 2.0F
#define FILL_GROWTH 1.9F
/* A donor's error is its difference from the pixel, plus this floor, plus this much for each pixel
 * of distance, plus this many times its own error along the flow. */
#define FILL_NOISE 0.006F
#define FILL_FAR 0.018F
#define FILL_ERROR 1.2F
/* A pixel that leaves the frame looks for donors that land this far inside the other frame. */
#define FILL_INSET 10.0F
/* A donor loses weight at this rate, by the square of its speed relative to the background. */
#define FILL_BEHIND 0.1F

/* Cuts, repeats and the background (frame.h). */

/* A frame is judged on a grid of this many places. */
#define JUDGED_COLUMNS 32
#define JUDGED_ROWS 24
/* Texture is compared in squares of this many samples a side, which lie this far apart. */
#define JUDGED_SIDE 5
#define JUDGED_SPACING 2.0F
/* A frame is a flash if it differs by over this much along the flow, at over this share of the
 * places. */
#define FLASH_ERROR 0.04F
#define FLASH_SHARE 0.4F
/* Two frames are of different scenes if the flow leaves over this share of their texture
 * unexplained. */
#define CUT_SHARE 0.55F
/* A place whose standard deviation is below this has little weight in that share. */
#define CUT_FLAT 0.006F
/* A place has moved if the square of its vector is above the first value. A neighbour is a repeat
 * if over this many times as many places move in the other flow. */
#define MOVED_SQUARED 0.25F
#define REPEAT_RATIO 20.0F
/* The background's median takes this many iterations. This length is added to each distance, to
 * keep the weights finite. */
#define MEDIAN_ITERATIONS 6
#define MEDIAN_SOFTENING 0.1F

/* Overlays (stillness.h, warp.h). Their lengths are in pixels of the frame. */

/* The scene's motion is read on a ring whose radius is this share of the frame's width plus its
 * height. */
#define SURROUND_REACH 0.016F
/* This many of the ring's eight places have to move, or the cell is merely beside a moving
 * thing. */
#define SURROUND_MOVING 7.0F
/* A scene that is slower than this harms no overlay, and counts as still. */
#define SURROUND_SPEED 1.5F
/* A pixel is evidence only if its neighbours differ by the first value, and the scene's motion
 * fails to explain it by the second. That failure is its contrast. */
#define OVERLAY_EDGE 0.1F
#define OVERLAY_CONTRAST 0.05F
/* A cell holds strokes if those contrasts sum to more than this, and those pixels have changed by
 * under this share of that sum. */
#define OVERLAY_EVIDENCE 0.8F
#define OVERLAY_CHANGE 0.15F
/* A cell holds the end of a solid shape by the same test, with these values. */
#define SOLID_EVIDENCE 2.5F
#define SOLID_CHANGE 0.08F
/* A pixel in a stroke has more contrast than this. */
#define STROKE_CONTRAST 0.08F
/* A stroke's contrast is also measured at this distance along each axis. */
#define STROKE_REACH 3.0F
/* A pixel in a stroke may change by this much, for a codec's noise, plus this share of its
 * contrast, for antialiasing. */
#define OVERLAY_NOISE 0.012F
#define STROKE_CHANGE 0.1F
/* A pixel with less contrast than this is explained by the scene's motion, and is never marked. */
#define SOLID_CONTRAST 0.03F
/* A pixel inside a solid shape may change by this much, for a codec's noise. */
#define SOLID_NOISE 0.014F
/* An overlay's pixel that changes by more than this switches in an in-between frame, and does not
 * fade. */
#define OVERLAY_SWITCH 0.27F
/* With one usable neighbour, pixels are marked only where the votes add up to this, within this
 * many cells each way. */
#define MARK_EVIDENCE 0.3F
#define COMPANY_CELLS 6
/* Still pixels are marked up to this many cells to each side of a vote. */
#define MARK_COLUMNS 2

/* The motion through an in-between frame (between.h). */

/* Candidates come from a ring of this radius plus this share of the place's own vector, and from a
 * ring this many times as wide. */
#define MIDDLE_RING 1.5F
#define MIDDLE_RING_SHARE 0.41F
#define MIDDLE_OUTER 6.0F
/* A ring's vector is skipped if it is within this length, plus this share, of the place's own. Once
 * followed to its start, it is skipped within MIDDLE_SAME_PATH times that. */
#define MIDDLE_SAME 1.2F
#define MIDDLE_SAME_SHARE 0.1F
#define MIDDLE_SAME_PATH 0.5F
/* The place's own two vectors weigh this many times as much as a ring's. */
#define MIDDLE_OWN 1.8F
/* A candidate's error has this floor. */
#define MIDDLE_NOISE 0.02F
/* Contrast past the inverse of this excuses a candidate's error in proportion. */
#define MIDDLE_CONTRAST 8.0F
/* A candidate's error grows by this much for each pixel by which it changes when followed to its
 * start. */
#define MIDDLE_MISS 0.0036F
/* A candidate loses weight at this rate, for each pixel by which the flow back misses it. */
#define MIDDLE_TRIP 0.15F
/* Each of those two distances counts as at most this. */
#define MIDDLE_MAX_MISS 8.0F
/* What moves unlike the background is taken to be in front. A candidate gains this share of weight
 * for each squared pixel of that difference, up to this square. */
#define MIDDLE_FRONT 0.02F
#define MIDDLE_FRONT_LIMIT 1000.0F
/* A vector that leaves the frame counts as having this error. */
#define MIDDLE_OUTSIDE 0.0032F
/* A path bends by at most this share of its length. */
#define BEND_LIMIT 0.25F

/* The doubt in that motion, which is its error over its contrast, times a gain (between.h). */

/* The contrast is this floor for noise, plus this share of the frames' own. */
#define DOUBT_FLAT 0.032F
#define DOUBT_CONTRAST 0.43F
/* The gain is this base, plus this much for each pixel by which the frames' own vectors differ from
 * the path's, plus this much for each pixel of its length. */
#define DOUBT_BASE 2.0F
#define DOUBT_OFF 1.0F
#define DOUBT_SPEED 0.008F
/* This is subtracted from every doubt, so that a slight one is none. */
#define DOUBT_THRESHOLD 0.055F
/* The doubt is scaled by this times t (1 - t), up to 1, so that it vanishes at the two frames. */
#define DOUBT_RAMP 8.0F

/* The pixels of an in-between frame (warp.h, soften.h). */

/* This is minus the parameter of Keys' cubic. It is high, since the mean of two frames is softer
 * than either. */
#define WARP_SHARPNESS 0.85F
/* A frame's weight fades toward its edge over this width, down to this floor. */
#define EDGE_FADE 3.0F
#define MIN_FRAME_WEIGHT 1e-3F
/* For a pixel in full doubt, the blocks around have this weight against its own vector. */
#define SOFT_WEIGHT 3.6F
/* A block's own weight runs from 1 plus this with no doubt, down to this in full doubt. */
#define SOFT_SURE 0.32F
/* Blocks whose vectors are this near, in the frame's pixels, move as one. */
#define SAME_BLOCK 0.3F
/* Disagreement is not measured within this many windows of the picture's edge. */
#define SOFT_EDGE_WINDOWS 0.75F
/* Detail with a standard deviation below about this is noise. */
#define SOFT_NOISE 0.008F
/* Frames that disagree on less than this share of an octave lose none of it. */
#define SOFT_THRESHOLD 0.22F
/* Each octave is lost by this many times the disagreement beyond SOFT_THRESHOLD. */
#define SOFT_FINE 0.7F
#define SOFT_MEDIUM 1.2F
#define SOFT_COARSE 0.6F
/* The finest octave's disagreement grows by this share for each pixel of the frame that a place
 * moves. */
#define SOFT_SPEED 0.3F
/* Nothing is softened within this many of the frame's pixels of an overlay or a bar. */
#define SOFT_CLEARANCE 4.0F

/* Merging two flows into one map (maps.h). */

/* A flow that leaves the frame counts as having this error. */
#define MERGE_OUTSIDE 0.065F
/* Two flows are not of one curved path if they differ by this length, plus this share of the
 * shorter. */
#define MERGE_SLACK 1.7F
#define MERGE_SHARE 0.4F
/* In choosing between them, a flow's error is raised by this floor, and by this much for each pixel
 * of its length. */
#define MERGE_NOISE 0.0025F
#define MERGE_LENGTH 0.00048F
/* A vector is shortened to nothing at this error. The slope sets where that starts: at 1.5, at a
 * third of it. */
#define LOST_ERROR 0.5F
#define LOST_SLOPE 1.5F
/* Above this error a vector from nearby is tried too, and is taken if it leaves under this share of
 * the error. */
#define RETRY_ERROR 0.004F
#define RETRY_SHARE 0.8F
/* The colour wheel reaches half its saturation at this many of the frame's pixels. */
#define WHEEL_HALF_LENGTH 8.0F

/* The exposure (blur.h). Its lengths are in pixels of the frame, and a scale is the finest level's
 * pixel in those. */

/* A stretch's taps lie the greater of this length and this many scales apart. It takes this many
 * more, rounded down. */
#define MIN_TAP_SPACING 1.5F
#define TAP_SPACING_PER_SCALE 0.375F
#define EXTRA_STRETCH_TAPS 1.6F
/* A streak is cut into at most this many stretches. */
#define MAX_STRETCHES 24.0F
/* A pixel with an occluder takes a tap for every so many pixels plus one scale, up to this many. */
#define EDGE_TAP_SPACING 2.0F
#define MAX_EDGE_TAPS 32.0F
/* An occluder is looked for up to this many cells away. */
#define OCCLUDER_REACH 8
/* A cell replaces the occluder found so far only if its nearness_of is greater by this much. */
#define OCCLUDER_MARGIN 1.0F
/* A pixel ignores an occluder that moves, relative to it, by less than this many scales plus this
 * share of its own streak. */
#define IGNORED_PIXELS 1.5F
#define IGNORED_SHARE 0.25F
/* An occluder's cover is the offset less the slope times the share in OCCLUDER_COVER. So it is full
 * up to a share of 0.4, and none from 0.8. */
#define COVER_OFFSET 2.0F
#define COVER_SLOPE 2.5F
