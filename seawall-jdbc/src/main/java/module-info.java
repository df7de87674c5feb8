/** Seawall's parts that speak to the database. */
module dev.seawall.jdbc {
    requires org.slf4j;
    requires transitive dev.seawall;
    requires transitive java.sql;

    exports dev.seawall.jdbc;
}
