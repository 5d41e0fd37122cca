"""The page that takes the dashboard's place during a lesson."""
