/* test-kernels [--bench] [SEED]: runs each kernel of each instruction set that this processor has
 * beside its plain twin, on random rows, widths and alignments. --bench times them instead. */
#include "cpu/cpu.h"
#include "kernels/trial.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each kernel gets every width up to the first, which covers all its tails, and then random ones.
 */
#define SMALL_WIDTHS 70
#define TRIALS 120
#define MAX_WIDTH 300
/* Where white is 1: the error of a sum in floats, and in fixed point, where it is a sixth of a
 * level. */
#define FLOAT_TOLERANCE 1e-5
#define FIXED_TOLERANCE 6.5e-4
#define BENCH_WIDTH 256
#define BENCH_TRIALS 12
#define BENCH_REPEATS 200

static uint64_t first_seed = 1;
static struct kernels plain;
static const struct kernels *tables[2 * (SIMD_PORTABLE + 1)];
static int table_count;
static const struct check *const all_checks[] = {sum_checks, pixel_checks, plane_checks};

static void list_tables(void)
{
    for (int simd = SIMD_PORTABLE; simd >= SIMD_AVX512; simd--) {
        const struct kernels *own = cpu_kernels((enum simd)simd);
        if (table_count && own == cpu_kernels((enum simd)(simd + 1)))
            continue;
        tables[table_count++] = own;
        if (own->fixed)
            tables[table_count++] = own->fixed;
    }
}

static struct trial start_trial(const struct kernels *kernels, const struct kernels *tested,
                                uint64_t seed, int width)
{
    return (struct trial){kernels, tested == tested->fixed, seed, width, .repeats = 1};
}

/* Returns the largest difference, and the width at which it came. */
static double try_kernel(const struct check *check, const struct kernels *tested, int *worst_width)
{
    double largest = 0;
    for (int i = 0; i < TRIALS; i++) {
        uint64_t seed = first_seed * TRIALS + (uint64_t)i;
        int width = 1 + (i < SMALL_WIDTHS ? i : random_below(&seed, MAX_WIDTH));
        struct trial expected = start_trial(&plain, tested, seed, width),
                     actual = start_trial(tested, tested, seed, width);
        double difference =
            check->run(&expected) && check->run(&actual) ? trials_differ_by(&expected, &actual) : 0;
        if (difference > largest)
            *worst_width = width;
        largest = fmax(largest, difference);
        trial_finish(&expected);
        trial_finish(&actual);
    }
    return largest;
}

static void each_kernel_agrees_with_its_plain_twin(void **state)
{
    (void)state;
    int failures = 0;
    for (int t = 1; t < table_count; t++) {
        bool is_fixed = tables[t] == tables[t]->fixed;
        for (int list = 0; list < COUNT_OF(all_checks); list++) {
            for (const struct check *check = all_checks[list]; check->name; check++) {
                int width = 0;
                double difference = try_kernel(check, tables[t], &width);
                if (difference <= check->tolerance + (is_fixed ? FIXED_TOLERANCE : FLOAT_TOLERANCE))
                    continue;
                print_error("%s%s: %s is off by %g at a width of %d, with the seed %llu\n",
                            tables[t]->name, is_fixed ? ", fixed point" : "", check->name,
                            difference, width, (unsigned long long)first_seed);
                failures++;
            }
        }
    }
    assert_int_equal(failures, 0);
    if (table_count == 1)
        skip();
}

static void slide_one_short(float *to, const float *before, const float *entering,
                            const float *leaving, float weight, int count)
{
    plain.slide(to, before, entering, leaving, weight, count - (count == 37));
}

static void a_fault_at_one_width_is_found(void **state)
{
    (void)state;
    struct kernels faulty = plain;
    faulty.slide = slide_one_short;
    const struct check *check = sum_checks;
    while (strcmp(check->name, "slide") != 0)
        check++;
    int width = 0;
    assert_true(try_kernel(check, &faulty, &width) > FIXED_TOLERANCE);
    assert_int_equal(width, 37);
}

/* NaN if the table lacks the kernel. */
static double nanoseconds_per_pixel(const struct check *check, const struct kernels *tested)
{
    double seconds = 0, pixels = 0;
    for (int i = 0; i < BENCH_TRIALS; i++) {
        struct trial trial = start_trial(tested, tested, first_seed + (uint64_t)i, BENCH_WIDTH);
        trial.repeats = BENCH_REPEATS;
        if (!check->run(&trial))
            return NAN;
        seconds += trial.seconds;
        pixels += BENCH_REPEATS * (trial.pixels > 0 ? trial.pixels : trial.width);
        trial_finish(&trial);
    }
    return 1e9 * seconds / pixels;
}

static void print_times(void)
{
    printf("%-26s", "Nanoseconds a pixel");
    for (int t = 0; t < table_count; t++)
        printf("%14s",
               text("%s%s", tables[t]->name, tables[t] == tables[t]->fixed ? " fixed" : ""));
    for (int list = 0; list < COUNT_OF(all_checks); list++) {
        for (const struct check *check = all_checks[list]; check->name; check++) {
            printf("\n%-26s", check->name);
            for (int t = 0; t < table_count; t++) {
                double time = nanoseconds_per_pixel(check, tables[t]);
                printf("%14s", isnan(time) ? "-" : text("%.2f", time));
            }
        }
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_agrees_with_its_plain_twin),
        cmocka_unit_test(a_fault_at_one_width_is_found),
    };
    bool times = argc > 1 && strcmp(argv[1], "--bench") == 0;
    if (argc > 1 + times)
        first_seed = strtoull(argv[1 + times], NULL, 10);
    plain = plain_kernels();
    list_tables();
    if (times)
        print_times();
    return times ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
