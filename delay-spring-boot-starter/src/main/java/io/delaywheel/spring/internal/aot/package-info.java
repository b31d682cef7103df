/** What Spring's ahead-of-time processing cannot find by itself. Internal: it may change. */
@NullMarked
package io.delaywheel.spring.internal.aot;

import org.jspecify.annotations.NullMarked;
