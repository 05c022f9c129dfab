/* The strengths lie on both sides of each point where an executor changes its algorithm. */
#include "support/executors.h"

#include <string.h>

static const char *const blurs[] = {
    "motion:length=0.3,angle=45",
    "motion:length=1,angle=10,phase=0",
    "motion:length=2.5,angle=120",
    "motion:length=7,angle=30",
    "motion:length=17",
    "motion:length=20,angle=45",
    "motion:length=20.1,angle=45",
    "motion:length=24,angle=-60,phase=-1",
    "motion:length=17,angle=45",
    "motion:length=34.7,angle=-30",
    "motion:length=25.1,angle=18",
    "motion:length=25.1,angle=60",
    "motion:length=30,angle=49.5,phase=0",
    "motion:length=43.8,angle=135,phase=-1",
    "motion:length=56.5,angle=135,phase=-1",
    "motion:length=25",
    "motion:length=25,angle=0.9",
    "motion:length=25,angle=2.5",
    "motion:length=37,angle=1",
    "motion:length=24.1,angle=3",
    "motion:length=20.1,angle=0.01",
    "motion:length=24.1,angle=3.7",
    "motion:length=24.1,angle=3.9",
    "motion:length=25,angle=89.5,phase=0",
    "motion:length=64,angle=0.05",
    "motion:length=128,angle=180.3",
    "motion:length=128,angle=0.72",
    "motion:length=33,angle=90",
    "motion:length=40,angle=30",
    "motion:length=55.9,angle=45",
    "motion:length=56,angle=45",
    "motion:length=56.6,angle=45",
    "motion:length=57,angle=180,phase=-0.8",
    "motion:length=64,angle=30",
    "motion:length=65,angle=89",
    "motion:length=90,angle=200,phase=0",
    "motion:length=256,angle=135",
    "motion:length=1200,angle=20",
    "motion:length=4096,angle=-70",
    "motion:length=300,angle=10,samples=256",
    "zoom:amount=0.001",
    "zoom:amount=0.01",
    "zoom:amount=0.035",
    "zoom:amount=0.043",
    "zoom:amount=0.049",
    "zoom:amount=0.0563",
    "zoom:amount=0.07,x=0,y=1",
    "zoom:amount=0.19",
    "zoom:amount=0.3,x=-1,y=2",
    "zoom:amount=0.9",
    "zoom:amount=-0.05",
    "zoom:amount=-1,x=0.2",
    "spin:angle=0.1",
    "spin:angle=2.1",
    "spin:angle=2.9",
    "spin:angle=-4",
    "spin:angle=10,x=0.1,y=0.9",
    "spin:angle=90,x=2",
    "spin:angle=360",
    "gaussian:sigma=0.2",
    "gaussian:sigma=0.5",
    "gaussian:sigma=1",
    "gaussian:sigma=2.9",
    "gaussian:sigma=3.1",
    "gaussian:sigma=8",
    "gaussian:sigma=32",
    "gaussian:sigma=200",
    "gaussian:sigma=2048",
    "box:radius=0.25",
    "box:radius=1",
    "box:radius=10.5",
    "box:radius=11",
    "box:radius=40.7",
    "box:radius=300",
    "box:radius=2048",
};

/* These also run with each other edge mode, and in linear light. */
static const char *const varied[] = {
    "motion:length=5,angle=70",
    "motion:length=30,angle=40",
    "motion:length=64,angle=30",
    "motion:length=1200,angle=110",
    "zoom:amount=-0.2",
    "spin:angle=12",
    "gaussian:sigma=1.5",
    "gaussian:sigma=12",
    "gaussian:sigma=900",
    "box:radius=16.5",
    "box:radius=900",
};

/* In dB, a little under the worst that any executor scores on the tests' pictures. A chain has the
 * floor of its first effect in this list. */
static const struct {
    const char *effect;
    double stored, linear;
} floors[] = {{"zoom", 46, 45}, {"spin", 47.5, 45.5}, {"motion", 53, 50.5}, {"", 55.5, 52}};

int count_inaccurate(struct picture input, struct recipe recipe, struct coding coding)
{
    int i = 0;
    while (!strstr(recipe.effects, floors[i].effect))
        i++;
    return count_off_definition(input, recipe, coding,
                                recipe.linear ? floors[i].linear : floors[i].stored);
}

static int check(struct picture input, struct recipe recipe)
{
    return count_inaccurate(input, recipe, PREMULTIPLIED8);
}

int count_inaccurate_blurs(struct picture input)
{
    int count = 0;
    for (int i = 0; i < COUNT_OF(blurs); i++)
        count += check(input, (struct recipe){.effects = blurs[i]});
    for (int i = 0; i < COUNT_OF(varied); i++) {
        count += check(input, (struct recipe){.effects = varied[i], .linear = true});
        for (enum blurd_edge edge = BLURD_EDGE_MIRROR; edge <= BLURD_EDGE_TRANSPARENT; edge++)
            count += check(input, (struct recipe){.effects = varied[i], .edge = edge});
    }
    return count;
}

int count_inaccurate_moves(struct picture input)
{
    static const char *const moves[] = {
        "camera:to-x=0.4",
        "camera:from-x=3.5,to-x=3.5,from-angle=10,to-angle=10",
        "camera:from-x=-7,to-x=7",
        "camera:from-x=-15,to-x=11,to-y=15,to-angle=0.5",
        "camera:from-scale=0.9,to-scale=1.05,to-scale-y=1.3",
        "camera:from-x=-150,to-y=90,from-angle=-5,to-scale=1.2",
        "camera:to-angle=4",
        "camera:to-angle=200,to-scale=0.4",
        "camera:to-x=2000",
        "shake:trauma=0.3,time=0.5",
        "shake:trauma=1,time=2.02",
        "shake:trauma=1,time=77.7,seed=4000000000",
        "shake:trauma=0.8,time=-3,exposure=0",
        "shake:trauma=0.9,time=9,exposure=0.2,roll=6",
        "camera:from-scale=0.52,from-x=-40,to-scale=0.55",
        "camera:from-scale=0.2,from-x=-60,to-scale=0.25",
        "camera:from-scale=0.7,to-scale=0.7",
        "camera:from-scale=0.39,to-scale=0.39,from-angle=20,to-angle=20",
        "camera:from-scale=0.05,to-scale=0.05,from-scale-y=0.6,to-scale-y=0.6,to-x=3",
        "camera:from-scale=0.1,from-x=-200,from-y=110",
        "camera:from-scale=1.13,to-scale=1.13,from-angle=0.4,to-angle=1.5,to-x=3",
        "camera:from-scale=1.13,to-scale=1.13,from-angle=-1.5,to-x=25,to-y=-30",
        "camera:from-scale=0.8,to-scale=0.8,from-angle=-1,to-angle=1.1",
        "camera:from-scale=0.9,to-scale=0.8,to-x=-40,to-y=20",
    };
    int count = 0;
    for (int i = 0; i < COUNT_OF(moves); i++)
        count += count_off_definition(input, (struct recipe){moves[i], (enum blurd_edge)(i % 4)},
                                      PREMULTIPLIED8, 46.5);
    return count;
}
