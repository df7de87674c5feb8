/** A shop of products, stock and orders. Start at {@link dev.seawall.shop.Catalog} and {@link dev.seawall.shop.Warehouse}. */
@NullMarked
package dev.seawall.shop;

import org.jspecify.annotations.NullMarked;
