/* The tuning constants of the velocity blur, in the order of its steps. A length is in pixels of
 * the frame, a vector in pixels a frame, and a colour runs from 0 to 1, unless the comment says
 * otherwise. A share is a fraction of 1, and a "tolerance" is what FIT_PIXELS and FIT_SHARE allow a
 * vector. layout.h has the sizes of cells, tiles and records. */

/* Reading maps and comparing frames (motion.h, camera.h, prepare.h). */

/* Longer vectors are shortened to this along their longer axis. */
#define LONGEST_VECTOR 4096.0F
/* Two frames show the same point if no channel differs by more than a fixed amount, plus a share of
 * its brightest channel, plus a share of the contrast around it. */
#define MATCH_TOLERANCE 0.008F
#define MATCH_SHARE 0.14F
#define MATCH_CONTRAST 0.5F
/* Tolerances on vectors grow by this many times the map's noise. */
#define NOISE_MARGIN 3.0F
/* A sky pixel has no vector of its own if that is within this many times the map's noise. */
#define STILL_SKY_NOISE 4.0F
/* In enlarging a map, a squared texel of distance costs as much as this squared difference in
 * colour. Raising it moves the choice toward the nearest texel. */
#define ENLARGING_DISTANCE 0.002F
/* In enlarging a map, values within this share of each other are interpolated. */
#define SAME_SURFACE 0.1F

/* The camera, noise and cuts (probes.h). */

/* The frame is sampled on a grid of this many probes. */
#define PROBE_COLUMNS 24
#define PROBE_ROWS 16
/* The map's noise is the geometric mean of its second differences, each raised by the floor to keep
 * its logarithm finite, over the divisor, and at most the maximum. */
#define NOISE_FLOOR 0.001F
#define NOISE_DIVISOR 2.6F
#define MAX_NOISE 2.0F
/* There is a cut if more than this share of the moving probes, or of the still ones, fails to
 * match. */
#define CUT_SHARE 0.55F
/* A probe is moving if the square of its displacement is above this. */
#define MOVING_SQUARED 0.25F
/* Moving or still probes cannot show a cut if the other kind outnumbers them this many times. */
#define CUT_MINORITY 4.0F
/* Of the probes, one in so many proposes its vector as the background's, and one in so many votes.
 * Lowering either costs time. */
#define BACKGROUND_CANDIDATE_STRIDE 31
#define BACKGROUND_VOTER_STRIDE 5
/* A probe votes for a vector that is within this share of that vector's length from its own. */
#define BACKGROUND_TOLERANCE 0.1F
/* The background's vector needs more votes than the number of probes over this. */
#define BACKGROUND_QUORUM_DIVISOR 16
/* The camera's fit is reweighted this many times. */
#define CAMERA_ROUNDS 8
/* The scatter is the miss at which a probe's weight falls to a quarter. It starts at the first
 * value. After each round it is the gain times the geometric mean of the misses, each raised by the
 * floor. */
#define FIRST_SCATTER 4.0F
#define SCATTER_GAIN 2.0F
#define SCATTER_FLOOR 0.02F
/* These ridge weights pull the camera's terms toward 0, as shares of the probes' total weight.
 * Where the scene leaves it open, a zoom is the least likely, and a pan or tilt the most. */
#define ZOOM_PRIOR 1e-3F
#define PAN_PRIOR 1e-6F
#define OTHER_PRIOR 1e-4F

/* Fitting surfaces to cells (surface.h, cells.h). */

/* A fit may put a pixel this far from where its vector does at the end of the exposure, plus this
 * share of its displacement. Lowering them makes more layers. */
#define FIT_PIXELS 0.35F
#define FIT_SHARE 0.02F
/* The fit's tolerance treats a shutter that reaches less far than this, in frames, as if it reached
 * this far. */
#define MIN_FIT_TIME 0.1F
/* This is added to the variance of positions, in squared pixels, so that a thin surface has no
 * slope across it. */
#define RIDGE 0.25F
/* A surface is the best of this many seeds, refitted to its inliers this many times. */
#define SEEDS 4
#define REFITS 2
/* A vector that changes by more than STEEP from one pixel to the next marks a silhouette. The limit
 * is STEEPEST where the slope is even, as on a fast wheel: where it varies by less than
 * EVEN_SLOPE_CHANGE. */
#define STEEP 0.7F
#define STEEPEST 2.2F
#define EVEN_SLOPE_CHANGE 0.15F
/* STEEP and EVEN_SLOPE_CHANGE grow by this many times the map's noise. */
#define SLOPE_NOISE 4.0F
/* A cell gets no fit unless at least one in this many of its points is no outlier. */
#define MIN_INLIER_DIVISOR 4
/* A surface's path is not curved if it had less than this share of its area in the previous
 * frame. */
#define MIN_BEND_AREA 0.25F
/* A surface's next vector may differ from the prediction by this much, plus this share of its last
 * vector. */
#define BEND_TOLERANCE 1.0F
#define BEND_SHARE 0.5F
/* The next map's slope may differ from the surface's by this much a pixel, plus this share of the
 * predicted slope. */
#define BEND_SLOPE_TOLERANCE 0.1F
#define BEND_SLOPE_SHARE 0.25F
/* A next vector this close to the prediction ends the search for a closer one. */
#define SLIGHT_CHANGE 0.25F
/* A thin object misses every surface by this many tolerances. It is nearer than both its sides by
 * this share of its depth or, with no depth, differs from both by this much in colour. */
#define THIN_MISS 2.0F
#define THIN_DEPTH 0.02F
#define THIN_CONTRAST 0.25F

/* Merging surfaces into layers (layers.h, tiles.h). */

/* A tile examines up to this many blocks cell by cell, and takes the bounds of any further ones
 * whole. */
#define MAX_BLOCKS 32
/* These bound the work for long streaks. A tile examines about this many cells each way, merges
 * about this many each way, and merges about this many cells with a silhouette besides. */
#define MAX_CELLS 80
#define MERGED_CELLS 12
#define MAX_SILHOUETTES 256
/* The surfaces of a cell that never enters the tile count for this share of their weight. */
#define NON_ENTERING_WEIGHT 0.25F
/* Two surfaces merge if the joint fit misses each by less than this share of the fit's tolerance,
 * plus the noise. */
#define MERGE_TOLERANCE 0.7F
/* A surface is a blend of two others if its squared distance from the line between their vectors is
 * under this share of that line's squared length. */
#define BLEND_SURFACE_MISS 0.02F
/* With no depth, two layers are ordered by this many votes in each neighbouring frame, over a
 * square this many tiles wide. */
#define VOTERS 96
#define VOTING_SPAN 1.5F
/* A layer of another tile may be matched with one that misses by this many tolerances, if that
 * keeps the layers' order. */
#define ORDER_SLACK 2.5F
/* A layer counts as edge on once it is squeezed about this many times along one direction. */
#define MAX_SQUEEZE 2.5F

/* Mattes (tiles.h, matte.h). */

/* A vector is pure, and no blend, if its distance from one layer is under this share of its
 * distance from any other. */
#define PURE_SHARE 0.15F
/* A pixel has some of its neighbour's colour if that amounts to more than this in a channel. */
#define MIN_SPILL 0.025F
/* A blend of two layers' vectors may lie off the line between them by this share of its distance
 * from the further layer's. */
#define BLEND_TOLERANCE 0.22F
/* A cover is read from a blended vector only if the square of the two layers' difference is over
 * this many times pure_miss. Otherwise it is 0 or 1. */
#define MIN_MATTE_SEPARATION 4.0F
/* From this cover up, a matte does not name the layer behind. */
#define SOLID_COVER 0.9F

/* Hidden layers (neighbours.h, paint.h, hidden.h). */

/* A neighbour's vector leads back to a point if it lands within this many tolerances of it. */
#define SIGHTING_TOLERANCE 1.5F
/* A neighbour shows a layer only if the squared miss is under this share of any other layer's. */
#define SIGHTING_RATIO 0.25F
/* A neighbour rules a layer out only if the squared miss is over this many times the square of what
 * is allowed. */
#define SIGHTING_REFUSAL 4.0F
/* With no map, a layer's pixels are looked for up to this far away, on rings that grow by this
 * factor. */
#define LIKENESS_REACH 42.0F
#define LIKENESS_GROWTH 1.5F
/* In that search, a difference of 1 in colour counts as this many pixels of distance. */
#define COLOUR_DISTANCE 300.0F
/* Inpainting takes this many taps each way along the relative motion. Tap n lies at the start plus
 * n strides, plus a part of the streak that grows as the cube of n. */
#define PAINT_STEPS 8
#define PAINT_START 2.0F
#define PAINT_STRIDE 0.6F
/* Layers that move apart by less than this give those taps no direction, so they are skipped. */
#define MIN_PAINT_REACH 0.01F
/* Two layers are pieces of one surface if they are less than this far apart at the end of the
 * exposure. */
#define PIECES_APART 2.0F
/* A sighting in a neighbouring frame supports a hidden layer by this much, in the units of
 * paint_weight, where an adjacent pixel gives 1. */
#define SEEN_SUPPORT 0.1F
/* Between the pieces of a surface, an inpainted colour replaces a sighted one above this support,
 * which is about that of one pixel 3 away. */
#define CLOSE_SUPPORT 0.01F
/* A pixel's last search multiplies the furthest layer's support by this. */
#define FURTHEST_FAVOUR 1e4F
/* A colour with a channel above this is brighter than white. */
#define GLARE 1.01F
/* A hidden colour is taken to be at least this bright where it divides, since the ratio of darker
 * colours says nothing. */
#define DIMMEST 0.02F

/* The exposure (tiles.h, expose.h, smear.h). */

/* Each instant stands for at most this much of the streak. Keep MAX_STRETCH_TAPS in tiles.h one
 * greater. */
#define LONGEST_STRETCH 32.0F
/* A stretch's ends may be this far from where they belong, in a corner of the tile. Lowering it
 * takes more instants. */
#define STRETCH_ERROR 1.0F
/* A stretch gets another pair of taps once it reaches this far past the centres of the last
 * pair. */
#define STRETCH_ROUNDING 0.6F
/* A tile with one layer takes at least the first number of instants on the CPU, and any other tile
 * at least the second. */
#define PLAIN_INSTANTS 4.0F
#define LAYERED_INSTANTS 8.0F
/* Shorter streaks take LAYERED_INSTANTS on the CPU too, since fine detail would show that the
 * executors differ. */
#define SHORT_STREAK 14.0F
/* A tile's instants times its layers come to at most this. It bounds the work, and sizes a GPU's
 * shared arrays. */
#define MAX_SAMPLINGS 96
/* A layer that covers at least this much of a pixel can fill all that is still open, so that two
 * parts of one surface add up. A fainter one is scaled to the open share as if it covered this
 * much. */
#define MIN_COVER 0.5F
/* A pixel that the layers cover for less than this share of the exposure is filled up with its own
 * colour. */
#define OWN_SHARE 0.001F
/* A smear takes the first number of samples plus one for each pixel of its streak, up to the
 * second. */
#define MIN_SAMPLES 6
#define MAX_SAMPLES 256

/* A sharp frame at one time (instant.h). */

/* Each layer's candidate weighs this share of the one before it. The share is larger with no depth,
 * where the order is a guess. */
#define BEHIND_BY_GUESS 0.5F
#define BEHIND_BY_DEPTH 0.01F
/* A candidate's weight halves where the two frames differ by this much. */
#define DOUBTFUL_DIFFERENCE 0.05F
/* A pixel's own vector corrects its layer's if it is within this many tolerances of it. */
#define OWN_VECTOR_REACH 6.0F
/* The exposure has this weight, where a first candidate on which the frames agree has 1. */
#define EXPOSURE_WEIGHT 0.05F
/* This is minus the parameter of Keys' cubic. Raising it sharpens, and rings more. */
#define INSTANT_SHARPNESS 0.75F
/* A cubic sample keeps at least this share of the darkest of its four nearest pixels. */
#define UNDERSHOOT_FLOOR 0.5F

/* Aligning the frames for the residual (align.h). */

/* A pixel of the aligned level is the mean of at most this many bilinear samples each way. */
#define MAX_ALIGNED_POINTS 3
/* Lightness is a weighted sum of red, green, blue and transparency. */
#define TRANSPARENT_LIGHTNESS 0.2F
#define LIGHTNESS_WEIGHTS vec4(0.3F, 0.5F, 0.2F, -TRANSPARENT_LIGHTNESS)
/* With no map, a point may be hidden by another that is over this far from it, and lands within
 * this share of that distance from the same place. */
#define RIVAL_DISTANCE 1.0F
#define RIVAL_MISS_SHARE 0.5F
/* Two vectors agree if they are this close, plus the noise margin and one of the terms below. */
#define ALIGN_TOLERANCE 1.0F
/* The forward-backward check adds this share of the vector, for maps that lead both ways and for
 * those that lead only back. */
#define TWO_WAY_TRIP_SHARE 0.05F
#define ONE_WAY_TRIP_SHARE 0.3F
/* The check for a silhouette adds this much for each pixel of the footprint's width. */
#define ALIGN_SLOPE 0.5F

/* Matching the residual (match.h, settle.h, sparks.h). A change is a mean square of differences in
 * lightness, and a cost is the share of a patch's change that stays unexplained. */

/* The search reaches this many coarse pixels each way. Its time grows with the square. */
#define SEARCH_REACH 11
/* A patch stands still if its change is under the first, plus this share of its squared gradients,
 * which resampling alone would cause. */
#define MIN_CHANGE 0.00015F
#define RESAMPLING 0.25F
/* A vector costs this much for each coarse pixel of its length. */
#define LENGTH_COST 0.032F
/* A cost counts as if this many more pixels had not matched, so that a few cannot match by
 * chance. */
#define DOUBTED_PIXELS 12.0F
/* The confidence in a vector rises from 0 to 1 as the share that it explains goes from the first to
 * the second. */
#define MIN_GAIN 0.05F
#define FULL_GAIN 0.35F
/* A spark is looked for where the best vector costs more than this. */
#define POOR_MATCH 0.65F
/* A spark's peak has at least this novelty, and the 5x5 pixels around it hold less than this many
 * times as much. */
#define SPARK_CONTRAST 0.05F
#define LARGEST_SPARK 4.0F
/* In that sum, a pixel that a neighbour does not show counts as this share of the peak. */
#define UNSEEN_NOVELTY 0.5F
/* Pixels with this share of the peak's novelty are sparks too, and up to this many score a
 * vector. */
#define SPARK_SHARE 0.3F
#define MAX_SPARKS 8
/* The vectors are dealt into this many buckets, and only the best of each is scored on all the
 * sparks. */
#define SPARK_BUCKETS 64
/* A spark may stray from a straight path by this many pixels of the level in the previous frame,
 * and this many in the next. Each squared pixel of that has this cost. */
#define SPARK_REACH_BEFORE 1
#define SPARK_REACH_AFTER 2
#define SWERVE_COST 0.02F
/* A spark's vector pays this many times LENGTH_COST. */
#define SPARK_LENGTH_COST 1.25F

/* Correcting the exposure by the residual (residual.h). Evidence is in squares of lightness. */

/* Each half of the exposure is tested at this many times. */
#define EVIDENCE_TAPS 2
/* Evidence below this is noise. */
#define MIN_EVIDENCE 2e-5F
/* A misfit is the product of the two neighbours' misses, plus this share of the worse one's square.
 * Raising a share makes one bad neighbour count more against staying, or against travelling. */
#define STAYING_WORSE_SHARE 0.02F
#define TRAVELLING_WORSE_SHARE 0.12F
/* Two points are on one surface if their vectors differ by at most this much, plus this share of
 * the pixel's own. */
#define SAME_SPEED_PIXELS 2.0F
#define SAME_SPEED_SHARE 0.3F
/* A test that touches another surface counts only against the residual, by this many times both its
 * misfits. */
#define OTHER_SURFACE_PENALTY 2.0F
/* A residual's misfit counts this much against it on a still surface, and this much more for each
 * squared pixel of the level that the surface moves. */
#define DOUBT 0.3F
#define DOUBT_OF_SPEED 0.016F
/* A patch reuses the last one's test if the square of their vectors' difference, in pixels of the
 * level, is within this much plus this share of its own vector's square. */
#define SAME_RESIDUAL_SQUARED 0.25F
#define SAME_RESIDUAL_SHARE 0.01F
/* This is added to a patch's two shares, so that its vector keeps some weight where both are 0. */
#define MIN_SUITABILITY 0.01F
/* A pixel of the level with less novelty than this holds no part of a spark. */
#define MIN_NOVELTY 0.015F
/* Sparks take a pixel if the confidence in them is this many times that in all else. */
#define SPARK_MARGIN 1.5F
/* A spark's streak has its full strength from this confidence up. */
#define SPARK_BELIEF 0.3F
/* Each half of the exposure takes a tap for every so many pixels of its path, plus the extra ones,
 * rounded down, up to the maximum. */
#define CORRECTION_SPACING 1.5F
#define CORRECTION_EXTRA_TAPS 1.7F
#define MAX_CORRECTION_TAPS 24
/* A smaller share of the correction does not show, and is skipped. */
#define MIN_SHARE 0.05F
/* A corrected pixel keeps at least this share of its exposed colour. */
#define DARKENING_FLOOR 0.1F

/* Calibration (calibrate.h). A probe's miss runs from 0 to 1. */

/* The map is checked on a grid of this many probes, each the best of this many pixels in its grid
 * cell. */
#define CHECKED_COLUMNS 24
#define CHECKED_ROWS 16
#define PROBE_CANDIDATES 16
/* A pixel with a vector counts as changing by at least this much, so that it is chosen before one
 * with none. */
#define MIN_PROBE_CHANGE 0.01F
/* A probe's colour may differ by this much, plus this share of the contrast beside it. It misses
 * fully once it differs by FULL_MISS more. */
#define PROBE_TOLERANCE 0.02F
#define PROBE_CONTRAST_SHARE 0.5F
#define FULL_MISS 0.15F
/* The request's own reading is not doubted if it leaves under this share of the misses that no
 * motion would. */
#define FEW_MISSES 0.3F
/* Scales are tried from 2 to this power, in this many half octaves, times 1 or the picture's size.
 * This many finer scales are then tried around the best. */
#define LOWEST_OCTAVE (-4.0F)
#define HALF_OCTAVES 25
#define REFINEMENTS 17
/* Near ties go to the plainer reading. Each step away from the request's signs and units, or from
 * the unrefined scale, adds this share of the misses plus the floor. */
#define PENALTY_FLOOR 10.0F
#define KIND_PENALTY 0.01F
#define REFINEMENT_PENALTY 0.004F
/* Another reading is advised if it leaves under this share of the misses, and there were more than
 * this many. */
#define BETTER_BY 0.7F
#define MIN_MISSES 3.0F
