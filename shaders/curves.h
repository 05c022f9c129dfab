/* The constants of the transfer curves, from BT.1886 and BT.2100. Light is 1 at reference white. */

#define VIDEO_GAMMA 2.4F

#define PQ_M1 0.1593017578125F
#define PQ_M2 78.84375F
#define PQ_C1 0.8359375F
#define PQ_C2 18.8515625F
#define PQ_C3 18.6875F
/* PQ's peak of 10,000 nits, relative to a reference white of 203. */
#define PQ_PEAK 49.26108F
/* Signals are clamped to this, since YUV can encode signals past 1 and the curve has a pole near
 * 2. */
#define PQ_LARGEST_SIGNAL 1.1F

#define HLG_A 0.17883277F
#define HLG_B 0.28466892F
#define HLG_C 0.55991073F
/* HLG's scene light at reference white, a signal of 0.75, relative to that at a signal of 1. */
#define HLG_WHITE 0.26496256F
