/** The operators' writes, inspection and search. */
@NullMarked
package io.delaywheel.internal.admin;

import org.jspecify.annotations.NullMarked;
