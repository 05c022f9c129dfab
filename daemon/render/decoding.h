/* How much of a job's files is decoded, and to what pixels. */
#pragma once

#include "render/job.h"

/* After the probe: has only as much of the main input decoded as the first effects use, and HDR
 * files tone-mapped, unless an output holds floats. */
bool job_choose_decoding(struct job *job, struct error *error);

/* After a render from the light of HDR files: sets the job up to decode and render again for those
 * outputs that hold no floats, so that each gets what it would have got alone. Returns false if
 * there are none. The second render needs no more memory than the first. */
bool job_turn_to_sdr(struct job *job);

/* What an output's encoder is given. */
enum pixel_format job_file_pixels(const struct job *job, const struct job_output *output);
