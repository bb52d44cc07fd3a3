import * as THREE from 'three';

export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(280, 200);
document.body.append(renderer.domElement);

const material = new THREE.MeshStandardMaterial({ color: 0x2f81f7, roughness: 0.4 });
const sun = new THREE.DirectionalLight(0xffffff, 3);
sun.position.set(1, 2, 3);
export const scene = new THREE.Scene().add(
  new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.4, 96, 16), material),
  new THREE.AmbientLight(0xffffff, 0.4),
  sun,
);
export const camera = new THREE.PerspectiveCamera(50, 280 / 200, 0.5, 20);
camera.position.z = 5;
renderer.render(scene, camera);
