mod counts;
mod exact;
