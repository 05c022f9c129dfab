/* How much of a job's files is decoded, and to what pixels. */
#pragma once

#include "render/job.h"

/* Call this after the probe. It limits the decoding of the main input to what the first effects
 * use, and has HDR files tone-mapped unless an output holds floats. */
bool job_choose_decoding(struct job *job, struct error *error);

/* Call this after a render from HDR files in linear light. It sets the job up to decode and render
 * again for the outputs that hold no floats, so that each gets what it would have got alone.
 * Returns false if there are none. The second render needs no more memory than the first. */
bool job_turn_to_sdr(struct job *job);

/* The pixel format that an output's encoder is given. */
enum pixel_format job_file_pixels(const struct job *job, const struct job_output *output);
