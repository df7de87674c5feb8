insert into shop_product
select n, 'Product ' || n, 5 + mod(n, 95) from generate_series(1, 1000) as ids (n)
where not exists (select 1 from shop_product where id = n);

insert into shop_stock
select id, 10 from shop_product
where not exists (select 1 from shop_stock where product_id = id);
