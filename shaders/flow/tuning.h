/* The constants of estimating motion. A difference or an error is one of luma, which runs from 0 to
 * 1. A length is in pixels of the level that is being worked on, unless it says otherwise. */

/* Matching patches. A patch's cost is the root mean square of its differences. */

/* The part of a change that a whole patch shares, which is taken for a fade. */
#define SHARED_DIFFERENCE 0.95F
#define GOOD_MATCH 0.0028F /* a patch that costs no more than this looks no further */
#define BAD_MATCH 0.065F   /* one that costs more than this searches its window, */
#define SEEN_MATCH 0.0084F /* unless the frame on the other side matches within this */
/* A match from the window fits by chance unless it costs this share or less. */
#define WINDOW_MARGIN 0.84F
#define PRIOR_REACH 3.0F     /* how far from the usual vector another one goes on getting dearer */
#define PRIOR_SHARE 0.052F   /* what each pixel of that adds, as a share of the cost, */
#define PRIOR_COST 0.00094F  /* and as a fixed amount, up to twice as far */
#define OUTSIDE_COST 0.022F  /* the cost of a patch that has left the frame, */
#define OUTSIDE_PRIOR 0.095F /* and what each pixel off the usual vector adds to that */
#define SAME_VECTOR 0.5F     /* a patch tries no vector this near to one that it has tried */
#define GUESS_RING 24.0F     /* how far away the level above is asked for other vectors */
#define FLAT_DAMPING 0.007F  /* keeps a step of descent short where a patch has no gradient, */
#define EDGE_DAMPING 0.0048F /* and, as a share of its gradients, along a straight edge */

/* From patches to pixels. */

#define SAME_PATCHES                                                                              \
    0.084F                  /* four vectors whose squared distances sum to less are just averaged \
                             */
#define DENSE_NOISE 0.0088F /* the error at which a patch suits a pixel as well as any can */
#define DENSE_PATCH 0.024F  /* the share of the patch's own cost that adds to that error */
#define DENSE_OUTSIDE 0.0063F /* the error of a pixel that has left the frame */

/* Smoothing. */

/* A smaller difference along the flow is trusted no more than this one. */
#define NOISE_ERROR 0.0041F
#define OUTLIER_SLOPE 33.0F /* past its inverse, a difference is taken for an occlusion */
#define FLAT_GRADIENT 0.02F /* below this a pixel says little about its vector */
#define SMOOTHNESS 0.14F    /* the weight of a neighbour's vector, against that of the frames */
#define SMOOTH_STEP 0.047F  /* vectors that differ by more than this pull with a constant force */
#define EDGE_SLOPE 16.0F    /* past its inverse, a difference between neighbours is an edge */
#define DAMPING 1.2F        /* keeps Jacobi's steps from overshooting */

/* Filling in what is occluded. */

#define TRIP_SLACK 6.5F    /* by how much the flow back may miss a pixel, */
#define EXPOSED_SLACK 2.5F /* or for an exposure, whose outlines have to be tighter, */
#define TRIP_SHARE 0.1F    /* plus this share of its vector */
#define FILL_NOISE 0.006F  /* how unlike the pixel a perfect donor is, */
#define FILL_FAR 0.018F    /* what each pixel of distance adds to that, */
#define FILL_ERROR 1.2F    /* and the share of the donor's own error that does */
#define FILL_GROWTH 1.9F   /* the ratio from one ring of donors to the next */
#define FILL_INSET 10.0F   /* how far inside the other frame a donor has to land to be trusted */
#define FILL_BEHIND \
    0.1F /* how fast a donor loses weight, by the square of its speed over the background */

/* Cuts. */

#define FLASH_ERROR 0.04F /* a place has changed if it differs by this much along the flow, */
#define FLASH_SHARE 0.4F  /* and a flash changes this share of the frame */
#define CUT_SHARE                                                                                 \
    0.55F               /* of their texture, which the flow leaves unexplained between two scenes \
                         */
#define CUT_FLAT 0.006F /* a place with less deviation than this has little say in that */

/* Overlays. Their lengths are in pixels of the frame. */

/* The radius of a ring, as a share of the frame's width plus its height. */
#define SURROUND_REACH 0.016F
/* Of its eight places have to move, or it is just beside a moving thing. */
#define SURROUND_MOVING 7.0F
#define SURROUND_SPEED 1.5F /* a slower scene harms no overlay */
#define OVERLAY_EDGE 0.1F   /* only a pixel whose neighbours differ by this much is evidence, */
#define OVERLAY_CONTRAST                                                                         \
    0.05F                     /* and only if the scene's motion fails to explain it by this much \
                               */
#define OVERLAY_EVIDENCE 0.8F /* the least sum of such failures in a cell that holds strokes, */
#define OVERLAY_CHANGE 0.15F  /* and the share of that by which those pixels may have changed */
#define SOLID_EVIDENCE 2.5F   /* the same sum at the end of a solid shape, */
#define SOLID_CHANGE 0.08F    /* and the same share */
#define STROKE_CONTRAST 0.08F /* the least contrast of a pixel in a stroke */
#define OVERLAY_NOISE 0.012F  /* by how much a codec changes such a pixel, */
#define STROKE_CHANGE 0.1F    /* plus this share of its contrast, for anti-aliasing */
#define SOLID_CONTRAST 0.03F  /* the scene's motion explains a pixel that has less contrast */
#define SOLID_NOISE 0.014F    /* by how much a codec changes a pixel inside a solid shape */
/* A pixel of an overlay that changes by more does not fade, but switches. */
#define OVERLAY_SWITCH 0.27F
#define MARK_EVIDENCE 0.3F /* pixels are marked only where the votes add up to this, */
#define COMPANY_CELLS 6    /* within this many cells each way */
#define MARK_COLUMNS 2     /* of cells, to each side of a vote, in which still pixels are marked */

/* The motion through an in-between frame. */

#define MIDDLE_RING 1.5F        /* how far away other vectors are taken from, */
#define MIDDLE_RING_SHARE 0.41F /* plus this share of the place's own vector */
#define MIDDLE_OUTER 6.0F       /* the outer ring is this many times as wide */
/* A vector from a ring that is this near to the place's own is not tried. */
#define MIDDLE_SAME 1.2F
#define MIDDLE_SAME_SHARE 0.1F /* plus this share of that vector, */
#define MIDDLE_SAME_PATH 0.5F  /* nor one within this share of that, once followed to its start */
#define MIDDLE_OWN 1.8F        /* the place's own two vectors weigh this much more */
#define MIDDLE_NOISE 0.02F     /* the error of a perfect vector */
#define MIDDLE_CONTRAST 8.0F   /* past its inverse, more contrast excuses more error */
/* The error that each pixel adds by which a vector passes the place by. */
#define MIDDLE_MISS 0.0036F
/* How fast a vector loses weight, by each pixel that the flow back misses it. */
#define MIDDLE_TRIP 0.15F
/* What moves unlike the background is in front: its gain, by the square of that. */
#define MIDDLE_FRONT 0.02F
#define MIDDLE_FRONT_LIMIT 1000.0F /* up to this square */
#define MIDDLE_OUTSIDE 0.0032F     /* the error of a vector that leaves the frame */
#define BEND_LIMIT 0.25F           /* the most that a path bends, as a share of its length */

/* The doubt in that motion is its error over its contrast, times a gain. */

#define DOUBT_FLAT 0.032F    /* the contrast that noise alone gives, */
#define DOUBT_CONTRAST 0.43F /* and the share of the frames' own that adds to it */
#define DOUBT_BASE 2.0F      /* the gain of any vector, */
#define DOUBT_OFF 1.0F /* what each pixel adds by which the frames' own vectors differ from it, */
#define DOUBT_SPEED 0.008F     /* and what each pixel of its length adds */
#define DOUBT_THRESHOLD 0.055F /* less doubt than this is none */

/* The pixels of an in-between frame. */

#define WARP_SHARPNESS 0.85F /* of Keys' cubic; the mean of two frames is softer than either */
#define EDGE_FADE 3.0F       /* over this width a frame's say fades toward its edge */
#define SOFT_WEIGHT 3.6F /* of the blocks around a pixel in full doubt, against its own vector */
#define SOFT_SURE 0.32F  /* the weight that a block in full doubt keeps */
#define SAME_BLOCK                                                                 \
    0.3F /* blocks whose vectors are this near, in the frame's pixels, move as one \
          */
#define SOFT_NOISE 0.008F /* detail with less deviation than this is noise */
#define SOFT_THRESHOLD                                                                           \
    0.22F                /* frames that disagree on a smaller share of an octave lose none of it \
                          */
#define SOFT_FINE 0.7F   /* by how much of the rest the finest octave is lost, */
#define SOFT_MEDIUM 1.2F /* the next, */
#define SOFT_COARSE 0.6F /* and the coarsest */
/* Fast things lose more of the finest, by each pixel of the frame that they move. */
#define SOFT_SPEED 0.3F
/* From an overlay or a bar, in the frame's pixels, within which nothing is lost. */
#define SOFT_CLEARANCE 4.0F

/* Merging two flows into one map. */

#define MERGE_OUTSIDE 0.065F  /* the error of a flow that leaves the frame */
#define MERGE_SLACK 1.7F      /* two flows that differ by this much, */
#define MERGE_SHARE 0.4F      /* plus this share of the shorter, are not of one curved path */
#define MERGE_NOISE 0.0025F   /* the error of a perfect flow, */
#define MERGE_LENGTH 0.00048F /* and what each pixel of its length adds */
#define LOST_ERROR                                                                                 \
    0.5F                   /* at this error there is no blur, and below a third of it there is all \
                            */
#define RETRY_ERROR 0.004F /* above this error a vector from nearby is tried too, */
#define RETRY_SHARE 0.8F   /* and is taken if it leaves less than this share */
