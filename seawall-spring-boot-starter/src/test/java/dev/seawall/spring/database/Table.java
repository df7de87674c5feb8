package dev.seawall.spring.database;

import jakarta.persistence.EntityManager;
import org.springframework.jdbc.core.JdbcTemplate;

/** The products' names, through JDBC or JPA. A change is sent to the database at once. */
interface Table {
    String name(long id);

    void rename(long id, String name);

    record OverJdbc(JdbcTemplate jdbc) implements Table {
        @Override
        public String name(long id) {
            return jdbc.queryForObject("select name from product where id = ?", String.class, id);
        }

        @Override
        public void rename(long id, String name) {
            jdbc.update("update product set name = ? where id = ?", name, id);
        }
    }

    record OverJpa(EntityManager entities) implements Table {
        @Override
        public String name(long id) {
            return entities.find(Product.class, id).name;
        }

        @Override
        public void rename(long id, String name) {
            entities.find(Product.class, id).name = name;
            entities.flush();
        }
    }
}
