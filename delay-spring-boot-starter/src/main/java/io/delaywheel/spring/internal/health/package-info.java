/** Works out from the wheel's status what an operator should know. */
@NullMarked
package io.delaywheel.spring.internal.health;

import org.jspecify.annotations.NullMarked;
