/* Finds the motion of sparks: things so small and fast that the coarse search loses them. A spark
 * shows in each frame where the other two have nothing, so it is matched by its novelty: see
 * novelty_of in aligned.h. */

/* Returns the largest share of the novelty `own` that a neighbouring frame has within `reach` of a
 * pixel, less a cost for the distance. */
FUNCTION float novelty_near(float own, int frame, int x, int y, int reach)
{
    float found_share = 0.0F;
    for (int down = -reach; down <= ROLLED(reach); down++) {
        for (int across = -reach; across <= reach; across++) {
            vec4 novelty = novelty_of(level_texel(x + across, y + down));
            float share = (frame < 0 ? novelty[0] : novelty[2]) / own;
            found_share = max(found_share, min(share, 1.0F) -
                                               SWERVE_COST * FLOAT(across * across + down * down));
        }
    }
    return found_share;
}

/* Returns a vector's cost for one spark: the share of its novelty that is not found in both
 * neighbours, plus a cost for the vector's length. */
FUNCTION float spark_cost(float own, int x, int y, int across, int down)
{
    float shares = 1.0F;
    for (int frame = -1; frame <= 1; frame += 2)
        shares *= novelty_near(own, frame, x + frame * across, y + frame * down,
                               frame < 0 ? SPARK_REACH_BEFORE : SPARK_REACH_AFTER);
    return 1.0F - shares + SPARK_LENGTH_COST * length_cost(across, down);
}

/* Searches for the spark at a patch's peak. Returns the cost, an index that breaks ties, and the
 * vector. */
FUNCTION vec4 find_spark(int left, int top, vec4 peak)
{
    vec4 best = vec4(1, -1, 0, 0);
    int reach = SEARCH_REACH * INT(velocity.coarser), side = 2 * reach + 1;
    int x = left + INT(peak[1]) % PATCH_SIDE, y = top + INT(peak[1]) / PATCH_SIDE;
    IN_PARALLEL (bucket, SPARK_BUCKETS) {
        vec4 winner = vec4(1, bucket, 0, 0);
        for (int i = bucket; i < side * side; i += SPARK_BUCKETS) {
            int across = i % side - reach, down = i / side - reach;
            if (novelty_of(level_texel(x - across, y - down))[0] / peak[2] < SPARK_SHARE)
                continue;
            float cost = spark_cost(peak[2], x, y, across, down);
            winner = cost < winner[0] ? vec4(cost, bucket, across, down) : winner;
        }
        /* The bucket's best vector is also scored on the patch's other sparks, which should move
         * about the same way. */
        vec2 sums = vec2(winner[0], 1) * (peak[2] * peak[2]);
        for (int n = 0, count = 1; n < PATCH_AREA && count < MAX_SPARKS && winner[0] < 1.0F; n++) {
            float own = novelty_of(own_patch[n])[1];
            if (own / peak[2] < SPARK_SHARE || n == INT(peak[1]))
                continue;
            sums += vec2(spark_cost(own, left + n % PATCH_SIDE, top + n / PATCH_SIDE,
                                    INT(winner[2]), INT(winner[3])),
                         1) *
                    (own * own);
            count++;
        }
        winner[0] = sums[0] / sums[1];
        best = winner[0] < best[0] ? winner : best;
    }
    return group_min(best);
}

/* Finds a patch's most novel pixel. Returns minus the magnitude of its novelty, its index, and that
 * novelty. Returns zero if the pixels around share much of the novelty, as along a thin shadow. */
FUNCTION vec4 find_peak(int left, int top)
{
    vec4 peak = ZERO4, sums = ZERO4;
    IN_PARALLEL (i, PATCH_AREA) {
        float novelty = novelty_of(own_patch[i])[1];
        peak = -fabsf(novelty) < peak[0] ? vec4(-fabsf(novelty), i, novelty, 0) : peak;
    }
    peak = group_min(peak);
    IN_PARALLEL (i, -peak[0] > SPARK_CONTRAST ? 25 : 0) {
        vec4 texel = level_texel(left + INT(peak[1]) % PATCH_SIDE + i % 5 - 2,
                                 top + INT(peak[1]) / PATCH_SIDE + i / 5 - 2);
        sums[0] += max(texel[0], texel[2]) < KNOWN ? max(novelty_of(texel)[1] / peak[2], 0.0F)
                                                   : UNSEEN_NOVELTY;
    }
    return group_sum(sums)[0] < LARGEST_SPARK ? peak : ZERO4;
}
