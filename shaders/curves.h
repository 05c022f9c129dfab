/* The constants of the transfer curves, from BT.1886 and BT.2100. Light is 1 at reference white. */

#define VIDEO_GAMMA 2.4F

#define PQ_M1 0.1593017578125F
#define PQ_M2 78.84375F
#define PQ_C1 0.8359375F
#define PQ_C2 18.8515625F
#define PQ_C3 18.6875F
/* 10,000 nits, where white is 203. */
#define PQ_PEAK 49.26108F
/* YUV can stand for signals past 1, and the curve has a pole near 2. */
#define PQ_LARGEST_SIGNAL 1.1F

#define HLG_A 0.17883277F
#define HLG_B 0.28466892F
#define HLG_C 0.55991073F
/* The scene's light at a signal of 0.75, where 1 is that at a signal of 1. */
#define HLG_WHITE 0.26496256F
